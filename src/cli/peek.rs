//! Looks at what waits on stdin, and leaves it there for the next reader.

use std::io;
use std::time::Duration;

/// The beginning of what waits on stdin.
pub enum Waiting {
    /// A device such as `/dev/null`.
    #[cfg_attr(not(unix), expect(dead_code))]
    Nothing,
    /// No more is to be seen.
    Ended(Vec<u8>),
    /// The writer may still send more.
    Open(Vec<u8>),
}

/// Waits until the text `is_enough`, its writer is done, or `patience` runs out.
#[cfg(unix)]
pub fn peek(patience: Duration, is_enough: fn(&[u8]) -> bool) -> io::Result<Waiting> {
    use std::fs::File;
    use std::io::Seek;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileExt, FileTypeExt};

    let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let file_type = stdin.metadata()?.file_type();
    if file_type.is_fifo() || file_type.is_socket() {
        return peek_at_stream(patience, is_enough);
    }
    if !file_type.is_file() {
        return Ok(Waiting::Nothing);
    }
    let mut text = vec![0; MAX_BYTES];
    let position = stdin.stream_position()?;
    let length = stdin.read_at(&mut text, position)?;
    text.truncate(length);
    Ok(Waiting::Ended(text))
}

#[cfg(not(unix))]
pub use peek_at_stream as peek;

/// The most that Linux lets any user keep in a pipe.
#[cfg(unix)]
const MAX_BYTES: usize = 1 << 20;

#[cfg(target_os = "linux")]
fn peek_at_stream(patience: Duration, is_enough: fn(&[u8]) -> bool) -> io::Result<Waiting> {
    use std::time::Instant;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let stdin = io::stdin();
    let started = Instant::now();
    loop {
        let mut polled = [PollFd::new(&stdin, PollFlags::IN | PollFlags::RDHUP)];
        poll(&mut polled, Some(&Timespec::default()))?;
        let events = polled[0].revents();
        let text = if events.contains(PollFlags::IN) {
            copy_what_waits(&stdin)?
        } else {
            Vec::new()
        };
        if events.intersects(PollFlags::HUP | PollFlags::RDHUP) || text.len() > MAX_BYTES / 2 {
            return Ok(Waiting::Ended(text));
        }
        if is_enough(&text) || started.elapsed() >= patience {
            return Ok(Waiting::Open(text));
        }
        // Unread text keeps a pipe ready, so no poll could wait for more of it.
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[cfg(target_os = "linux")]
fn copy_what_waits(stdin: &io::Stdin) -> io::Result<Vec<u8>> {
    use std::io::Read;

    use rustix::io::Errno;
    use rustix::net::{RecvFlags, recv};
    use rustix::pipe::{SpliceFlags, fcntl_setpipe_size, tee};

    let mut text = vec![0; MAX_BYTES];
    let length = match recv(stdin, &mut text[..], RecvFlags::PEEK) {
        Err(Errno::NOTSOCK) => {
            let (mut reader, writer) = io::pipe()?;
            // With pipes of the usual size, only the first 64 KiB are seen.
            let _ = fcntl_setpipe_size(stdin, MAX_BYTES);
            let _ = fcntl_setpipe_size(&writer, MAX_BYTES);
            tee(stdin, writer, MAX_BYTES, SpliceFlags::NONBLOCK)?;
            reader.read(&mut text)?
        }
        received => received?.0,
    };
    text.truncate(length);
    Ok(text)
}

/// Only Linux can look into a pipe. Elsewhere a read tells whether input waits, and any
/// input is an error.
#[cfg(not(target_os = "linux"))]
pub fn peek_at_stream(patience: Duration, _: fn(&[u8]) -> bool) -> io::Result<Waiting> {
    use std::io::BufRead;

    if patience.is_zero() {
        return Ok(Waiting::Open(Vec::new()));
    }
    let (sender, is_empty) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lock().fill_buf().map(<[u8]>::is_empty)));
    match is_empty.recv_timeout(patience) {
        Err(_) => Ok(Waiting::Open(Vec::new())),
        Ok(Ok(true)) => Ok(Waiting::Ended(Vec::new())),
        Ok(Ok(false)) => Err(io::Error::other(
            "this system cannot look at it without consuming it",
        )),
        Ok(Err(error)) => Err(error),
    }
}
