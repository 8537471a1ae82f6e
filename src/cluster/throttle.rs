//! How many requests may be under way at once.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Enough to keep a server nearby busy.
const NEAR: usize = 32;
/// Just under the 100 streams that kube-apiserver allows on one HTTP/2 connection.
const FAR: usize = 96;
/// A server is far away if even its quickest reply took this long.
const FAR_AWAY: Duration = Duration::from_millis(15);
/// "Too many requests" halves the limit, down to this.
const FEWEST: usize = 8;

/// A limit that grows with the distance to the server, and shrinks when the server asks.
pub(super) struct Throttle {
    slots: Arc<Semaphore>,
    state: Arc<Mutex<State>>,
}

struct State {
    /// How many slots exist, taken or free.
    slots: usize,
    /// What the user allows, or the server when it is overloaded.
    ceiling: usize,
    /// What the user asked for, whatever the distance.
    chosen: Option<usize>,
    quickest_reply: Option<Duration>,
}

impl State {
    fn limit(&self) -> usize {
        let is_far = self.quickest_reply.is_some_and(|time| time >= FAR_AWAY);
        let by_distance = if is_far { FAR } else { NEAR };
        self.chosen.unwrap_or(by_distance).min(self.ceiling)
    }
}

/// The right to send one request.
pub(super) struct Slot {
    state: Arc<Mutex<State>>,
    permit: Option<OwnedSemaphorePermit>,
}

impl Throttle {
    /// `chosen` is the value of `--concurrency`.
    pub fn new(chosen: Option<usize>) -> Self {
        let slots = chosen.unwrap_or(NEAR);
        Self {
            slots: Semaphore::new(slots).into(),
            state: Arc::new(Mutex::new(State {
                slots,
                ceiling: usize::MAX,
                chosen,
                quickest_reply: None,
            })),
        }
    }

    /// The limit at this moment.
    pub fn limit(&self) -> usize {
        self.state.lock().limit()
    }

    /// Waits for a free slot.
    pub async fn acquire(&self) -> Slot {
        Slot {
            state: self.state.clone(),
            permit: self.slots.clone().acquire_owned().await.ok(),
        }
    }

    /// A slot for a request that can wait. It is never the last one.
    pub fn spare(&self) -> Option<Slot> {
        let is_spare = self.slots.available_permits() > 1;
        is_spare.then(|| self.acquire().now_or_never())?
    }

    /// Notes how long a reply took.
    pub fn replied_in(&self, time: Duration) {
        let mut state = self.state.lock();
        state.quickest_reply = Some(state.quickest_reply.map_or(time, |known| known.min(time)));
        let missing = state.limit().saturating_sub(state.slots);
        state.slots += missing;
        self.slots.add_permits(missing);
    }

    /// Notes a "429 Too Many Requests".
    pub fn slow_down(&self) {
        let mut state = self.state.lock();
        state.ceiling = (state.limit() / 2).max(FEWEST);
    }
}

impl Drop for Slot {
    /// A limit that has shrunk takes effect here, as requests end.
    fn drop(&mut self) {
        let mut state = self.state.lock();
        if let Some(permit) = self.permit.take_if(|_| state.slots > state.limit()) {
            state.slots -= 1;
            permit.forget();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes every free slot, and gives them back.
    fn free_slots(throttle: &Throttle) -> usize {
        let taken = std::iter::from_fn(|| throttle.acquire().now_or_never());
        Vec::from_iter(taken).len()
    }

    #[test]
    fn the_limit_follows_the_distance_and_the_servers_load() {
        let throttle = Throttle::new(None);
        assert_eq!(free_slots(&throttle), NEAR);
        throttle.replied_in(Duration::from_millis(40));
        assert_eq!(free_slots(&throttle), FAR);
        throttle.slow_down();
        free_slots(&throttle);
        assert_eq!(free_slots(&throttle), FAR / 2);
        throttle.replied_in(Duration::from_millis(1));
        throttle.replied_in(Duration::from_secs(3));
        assert_eq!(throttle.limit(), NEAR, "a slow server is not a far one");
        (0..9).for_each(|_| throttle.slow_down());
        assert_eq!(throttle.limit(), FEWEST);
    }

    #[test]
    fn the_last_slot_is_never_spare() {
        let throttle = Throttle::new(Some(3));
        let spare = Vec::from_iter(std::iter::from_fn(|| throttle.spare()));
        assert_eq!((spare.len(), free_slots(&throttle)), (2, 1));
    }

    #[test]
    fn the_users_limit_is_never_passed() {
        let throttle = Throttle::new(Some(3));
        throttle.replied_in(Duration::from_millis(40));
        throttle.slow_down();
        assert_eq!(free_slots(&throttle), 3);
    }
}
