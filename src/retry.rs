//! How long to go on trying. Kubernetes and Juju connections share this policy.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::time::Instant;

/// How long opening one connection may take.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Nine pauses take about 20 s: long enough for a leader election, short enough for a
/// wrong address.
const PAUSES: usize = 9;
const ADMISSION_DELAY: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// How long, and how hard, a server is asked.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many requests may be under way at once, if the user has said.
    pub concurrency: Option<usize>,
    /// For one attempt.
    pub request_timeout: Duration,
    /// For all attempts of one request, and for each wait.
    pub timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            concurrency: None,
            // Longer than the 30 s that a webhook may take, and short enough for eight
            // attempts within `timeout`.
            request_timeout: Duration::from_secs(35),
            timeout: Duration::from_secs(300),
        }
    }
}

/// Reads a time limit as kubectl does: `90s`, `1m30s`, or bare seconds. Zero is no limit.
pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);
    let parsed = text
        .parse()
        .map(Duration::from_secs)
        .or_else(|_| humantime::parse_duration(text));
    parsed
        .map(|limit| {
            if limit.is_zero() {
                FOREVER
            } else {
                limit.min(FOREVER)
            }
        })
        .map_err(|_| "write a duration such as 90s or 5m".into())
}

/// The pauses between the attempts of one request.
pub struct RetryPolicy {
    pauses: backon::ExponentialBackoff,
    taken: usize,
    deadline: Instant,
}

impl RetryPolicy {
    /// Pauses shrink with `timeout`, so that even a short one leaves room for all
    /// attempts.
    pub fn new(timeout: Duration) -> Self {
        let longest = LONGEST_PAUSE.min(timeout / 20);
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_PAUSE.min(longest))
            .with_max_delay(longest);
        Self {
            pauses: backoff.with_jitter().without_max_times().build(),
            taken: 0,
            deadline: Instant::now() + timeout,
        }
    }

    /// The pauses while the server's admission catches up with a write, which takes
    /// about a second.
    pub fn for_admission(timeout: Duration) -> Self {
        Self::new(timeout.min(ADMISSION_DELAY))
    }

    /// How long it is until the deadline.
    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Whether the usual number of attempts has been made.
    pub fn attempts_are_spent(&self) -> bool {
        self.taken >= PAUSES
    }

    /// Waits before the next attempt, at least as long as the server `asked`. False if
    /// time is up.
    pub async fn pause(&mut self, asked: Option<Duration>) -> bool {
        let pause = self
            .pauses
            .next()
            .unwrap_or_default()
            .max(asked.unwrap_or_default());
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
            let (started, mut retries) = (
                Instant::now(),
                RetryPolicy::new(Duration::from_secs(seconds)),
            );
            while !retries.attempts_are_spent() {
                assert!(retries.pause(None).await);
            }
            assert!(
                started.elapsed() < Duration::from_secs(30),
                "{:?}",
                started.elapsed()
            );
        }
    }
}
