//! Keeps other writers out while configs are read and replaced.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::files;
use crate::base::paths::name_of;

/// Claude Code takes over a lock that has been untouched for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(12);
const PATIENCE: Duration = Duration::from_secs(20);

/// Held by one run of `fix` at a time. The system releases it when the process ends.
pub struct OwnLock {
    _file: File,
}

impl OwnLock {
    pub fn take(state: &Path) -> io::Result<OwnLock> {
        files::create_private_folder(state)?;
        let file = File::create(state.join("fix.lock"))?;
        let is_taken = || match file.try_lock() {
            Ok(()) => Ok(true),
            Err(fs::TryLockError::WouldBlock) => Ok(false),
            Err(fs::TryLockError::Error(error)) => Err(error),
        };
        wait_until(is_taken, "another run of `mcpwhy fix` is still writing")?;
        Ok(OwnLock { _file: file })
    }
}

/// The lock that Claude Code takes to write `~/.claude.json`: a folder beside the file.
pub struct ClaudeCodeLock(PathBuf);

impl ClaudeCodeLock {
    pub fn take(config: &Path) -> io::Result<ClaudeCodeLock> {
        let folder = config.with_file_name(format!("{}.lock", name_of(config)));
        config.parent().map_or(Ok(()), fs::create_dir_all)?;
        let is_taken = || match fs::create_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                if is_abandoned(&folder) {
                    _ = fs::remove_dir(&folder);
                }
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        };
        wait_until(is_taken, "Claude Code keeps it locked")?;
        Ok(ClaudeCodeLock(folder))
    }
}

impl Drop for ClaudeCodeLock {
    fn drop(&mut self) {
        _ = fs::remove_dir(&self.0);
    }
}

fn is_abandoned(lock: &Path) -> bool {
    let touched = lock.metadata().and_then(|data| data.modified());
    touched.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
}

fn wait_until(is_done: impl Fn() -> io::Result<bool>, otherwise: &str) -> io::Result<()> {
    let start = Instant::now();
    while !is_done()? {
        if start.elapsed() > PATIENCE {
            return Err(io::Error::new(io::ErrorKind::TimedOut, otherwise));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
