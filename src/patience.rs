//! How long to go on trying. Kubernetes and Juju connections share this policy.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::time::Instant;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Nine pauses take about 20 s: long enough for a leader election, short enough for a wrong address.
const PAUSES: usize = 9;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub concurrency: usize,
    /// For one attempt.
    pub request_timeout: Duration,
    /// For all attempts of one request, and for each wait.
    pub timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        // Longer than the 30 s that a webhook may take, and short enough for eight attempts.
        Self { concurrency: 16, request_timeout: Duration::from_secs(35), timeout: Duration::from_secs(300) }
    }
}

/// The pauses between the attempts of one request.
pub struct Patience {
    pauses: backon::ExponentialBackoff,
    taken: usize,
    deadline: Instant,
}

impl Patience {
    /// Pauses shrink with `timeout`, so that even a short one leaves room for all attempts.
    pub fn new(timeout: Duration) -> Self {
        let longest = LONGEST_PAUSE.min(timeout / 20);
        let backoff =
            ExponentialBuilder::new().with_min_delay(FIRST_PAUSE.min(longest)).with_max_delay(longest);
        Self {
            pauses: backoff.with_jitter().without_max_times().build(),
            taken: 0,
            deadline: Instant::now() + timeout,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn attempts_are_spent(&self) -> bool {
        self.taken >= PAUSES
    }

    /// Waits before the next attempt, at least as long as the server `asked`. False if time is up.
    pub async fn pause(&mut self, asked: Option<Duration>) -> bool {
        let pause = self.pauses.next().unwrap_or_default().max(asked.unwrap_or_default());
        self.taken += 1;
        let has_time = pause < self.time_left();
        if has_time {
            tokio::time::sleep(pause).await;
        }
        has_time
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn every_attempt_fits_the_timeout_and_half_a_minute() {
        for seconds in [1, 10, 300, 86_400] {
            let (started, mut patience) = (Instant::now(), Patience::new(Duration::from_secs(seconds)));
            while !patience.attempts_are_spent() {
                assert!(patience.pause(None).await);
            }
            assert!(started.elapsed() < Duration::from_secs(30), "{:?}", started.elapsed());
        }
    }
}
