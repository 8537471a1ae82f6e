//! Cuts a run off just after one of its writes has taken effect, as `kill -9` or a
//! power cut would.

use std::sync::Arc;

use parking_lot::Mutex;
use tfsafe_harness::http::{Endpoint, Request};
use tfsafe_harness::juju::{Frame, Mishap};
use tfsafe_harness::{Verdict, eventually};

use super::Invocation;

/// Holds how many more writes get through, if it is armed.
#[derive(Clone, Default)]
pub struct Tripwire(Arc<Mutex<Option<usize>>>);

impl Tripwire {
    /// Whether the run got as far as its `nth` write, counting from 1, and was killed
    /// there.
    pub fn cut(&self, invocation: Invocation<'_>, nth: usize) -> bool {
        *self.0.lock() = Some(nth);
        let mut running = invocation.spawn();
        eventually("the run trips or ends", || {
            *self.0.lock() == Some(0) || running.has_ended()
        });
        let has_tripped = *self.0.lock() == Some(0);
        if has_tripped {
            running.child.kill().unwrap();
            running.finish();
        } else {
            running.finish().exits(0);
        }
        *self.0.lock() = None;
        has_tripped
    }

    pub fn for_cluster(&self) -> impl Fn(&Request, &Endpoint) -> Verdict + use<> {
        let left = self.0.clone();
        move |request, server| match &mut *left.lock() {
            Some(0) => Verdict::Hang,
            Some(left) if request.is_write() => {
                let response = server.send(request).unwrap();
                *left -= 1;
                if *left == 0 {
                    Verdict::Hang
                } else {
                    Verdict::Answer(response)
                }
            }
            _ => Verdict::Relay,
        }
    }

    pub fn for_controller(&self) -> impl Fn(&Frame) -> Option<Mishap> + use<> {
        let left = self.0.clone();
        move |frame| match &mut *left.lock() {
            Some(0) => Some(Mishap::Hang),
            Some(left) if frame.is_write() => {
                *left -= 1;
                (*left == 0).then_some(Mishap::LoseReply)
            }
            _ => None,
        }
    }
}

/// An action for a proxy's rule, which runs on the first call and never again.
pub fn once(action: impl FnOnce() + Send) -> impl Fn() + Send + Sync {
    let action = Mutex::new(Some(action));
    move || {
        let first = action.lock().take();
        first.into_iter().for_each(|action| action());
    }
}
