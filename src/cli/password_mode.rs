//! The state of a Unix terminal at a password prompt: whole lines, and no echo. Terminals recognise
//! that state, and some then shield the keyboard from other programs.

use std::io;

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::termios::{
    LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr,
};

const ESCAPE: u8 = 0x1b;
const CTRL_C: u8 = 0x03;

/// Holds the terminal's earlier settings, and restores them when it is dropped.
pub struct PasswordMode(Termios);

impl PasswordMode {
    /// Asks, and returns once there is input, without reading it. A marked paste opens with an escape,
    /// which counts as a line's end here. So the caller can read a long paste whole in raw mode.
    pub fn wait_for_input(ask: impl FnOnce() -> io::Result<()>) -> io::Result<PasswordMode> {
        let input = io::stdin();
        let mode = PasswordMode(tcgetattr(&input)?);
        let mut hidden = mode.0.clone();
        hidden.local_modes.remove(LocalModes::ECHO | LocalModes::ISIG);
        hidden.special_codes[SpecialCodeIndex::VEOL] = ESCAPE;
        hidden.special_codes[SpecialCodeIndex::VEOL2] = CTRL_C;
        tcsetattr(&input, OptionalActions::Now, &hidden)?;
        crossterm::execute!(io::stdout(), EnableBracketedPaste)?;
        ask()?;
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&input, PollFlags::IN)], None))?;
        Ok(mode)
    }
}

impl Drop for PasswordMode {
    fn drop(&mut self) {
        let _ = crossterm::execute!(io::stdout(), DisableBracketedPaste);
        let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}
