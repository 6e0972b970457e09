//! Reads a stream block by block. On a long stream two threads take turns: each reads a block while the
//! other works on the one before. The thread that read a block also works on it, since moving it to
//! another core can cost more than reading it.

use std::cell::RefCell;
use std::io::{self, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

pub const BUFFER: usize = 256 * 1024;

/// A second thread starts after this many bytes. For a shorter stream it costs more than it saves.
const LONG: usize = 4 * 1024 * 1024;

pub enum Stream<'a> {
    /// A reader that any thread may use.
    Shared(&'a mut (dyn Read + Send)),
    /// A reader that only this thread may use, such as an archive's member.
    Confined(&'a mut dyn Read),
}

impl Stream<'_> {
    pub fn reborrow(&mut self) -> Stream<'_> {
        match self {
            Stream::Shared(reader) => Stream::Shared(*reader),
            Stream::Confined(reader) => Stream::Confined(*reader),
        }
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Stream::Shared(reader) => reader.read(buffer),
            Stream::Confined(reader) => reader.read(buffer),
        }
    }
}

type Work<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

pub fn for_each(mut stream: Stream, work: Work) -> io::Result<()> {
    thread_local!(static SPARE: RefCell<Vec<u8>> = RefCell::default());
    let mut buffer = SPARE.take();
    buffer.resize(BUFFER, 0);
    let mut total = 0;
    let outcome = loop {
        match read_once(&mut stream, &mut buffer) {
            Ok(0) => break Ok(()),
            Ok(length) => {
                work(&buffer[..length]);
                total += length;
            }
            Err(error) => break Err(error),
        }
        if total > LONG
            && let Stream::Shared(reader) = stream
        {
            break take_turns(reader, work);
        }
    };
    SPARE.set(buffer);
    outcome
}

fn take_turns(reader: &mut (dyn Read + Send), work: Work) -> io::Result<()> {
    // `reader` becomes `None` once the stream has ended or failed.
    let (reader, work) = (Mutex::new(Some(reader)), Mutex::new(work));
    let turns = || {
        let mut buffer = vec![0; BUFFER];
        loop {
            let mut reading = lock(&reader);
            let Some(source) = reading.take() else { return Ok(()) };
            let length = read_once(source, &mut buffer)?;
            *reading = (length > 0).then_some(source);
            // Take the `work` lock before releasing the reader, so that blocks are handled in order.
            let mut working = lock(&work);
            drop(reading);
            working(&buffer[..length]);
        }
    };
    thread::scope(|scope| {
        // If the second thread cannot be started, this thread does all the work.
        let other = thread::Builder::new().spawn_scoped(scope, turns).ok();
        let own = turns();
        let join = |other: thread::ScopedJoinHandle<_>| {
            other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        other.map_or(Ok(()), join).and(own)
    })
}

/// Spins briefly before it blocks, because waking a thread takes longer than handling a block.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    const AWAKE: Duration = Duration::from_micros(300);
    let start = Instant::now();
    while start.elapsed() < AWAKE {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(_) => thread::yield_now(),
        }
    }
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One read, tried again if a signal interrupts it.
pub fn read_once(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Failing;

    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::InvalidData.into())
        }
    }

    #[test]
    fn all_that_comes_before_an_error_arrives_in_order() {
        let bytes: Vec<u8> = (0..=250).collect::<Vec<u8>>().repeat((LONG + 20 * BUFFER) / 251);
        let mut seen = Vec::new();
        let outcome = for_each(Stream::Shared(&mut bytes.chain(Failing)), &mut |block| {
            seen.extend_from_slice(block)
        });
        assert!(outcome.is_err() && seen == bytes);
    }
}
