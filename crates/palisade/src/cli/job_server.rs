//! The job server of make or cargo, which limits the threads of all the programs in a build together.

use std::sync::OnceLock;

use jobserver::{Acquired, Client, FromEnvErrorKind};

/// Unset outside a parallel build. `None` if the build has a server but did not pass it on.
static SERVER: OnceLock<Option<Client>> = OnceLock::new();

/// Call this before any file is opened.
pub fn connect() {
    #[expect(unsafe_code, reason = "adopts inherited file descriptors")]
    // SAFETY: nothing has been opened yet, so a descriptor that the environment names has no other owner.
    let found = unsafe { Client::from_env_ext(true) }.client;
    let is_absent = |kind| matches!(kind, FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver);
    if !found.as_ref().is_err_and(|error| is_absent(error.kind())) {
        SERVER.get_or_init(|| found.ok());
    }
}

/// How many of the wanted threads may run now, and the tokens to hold meanwhile. The first thread needs none.
pub fn reserve(wanted: usize) -> (usize, Vec<Acquired>) {
    let Some(server) = SERVER.get() else { return (wanted, Vec::new()) };
    let tokens: Vec<_> = (1..wanted).map_while(|_| server.as_ref()?.try_acquire().ok()?).collect();
    (1 + tokens.len(), tokens)
}
