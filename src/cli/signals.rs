//! Ends cleanly on Ctrl-C, and on the SIGBUS of a dump that is truncated while it is mapped.
//!
//! Spill files have no name, so the draft of the output is the only thing to remove.

pub use imp::{install, remove_on_signal};

#[cfg(unix)]
mod imp {
    use std::ffi::{CString, c_char, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;
    use std::ptr;
    use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

    use crate::cli::failure::UNREADABLE_OR_UNWRITABLE;

    static DRAFT: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());
    static REPORTED: AtomicBool = AtomicBool::new(false);

    pub fn install() {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGBUS, libc::SIGABRT] {
            // SAFETY: the handler makes only async-signal-safe calls. What `nohup` ignores stays so.
            unsafe {
                if libc::signal(signal, end as *const () as libc::sighandler_t) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
        // SAFETY: ignoring it has no other effect than that a write past `ulimit -f` fails.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    pub fn remove_on_signal(draft: &Path) {
        if let Ok(path) = CString::new(draft.as_os_str().as_bytes()) {
            // Never freed, as the handler may read it at any time.
            DRAFT.store(path.into_raw(), Ordering::SeqCst);
        }
    }

    extern "C" fn end(signal: c_int) {
        const MESSAGE: &str =
            "rdbprof: a dump was truncated, or its disk failed, while it was being read\n";
        let draft = DRAFT.load(Ordering::SeqCst);
        // SAFETY: all of these are async-signal-safe, and `draft` is a C string that lives for good.
        unsafe {
            if !draft.is_null() {
                libc::unlink(draft);
            }
            if signal == libc::SIGBUS {
                // Several threads can meet the hole at once; the first ends the process.
                while REPORTED.swap(true, Ordering::SeqCst) {
                    libc::pause();
                }
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(UNREADABLE_OR_UNWRITABLE.into());
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

#[cfg(not(unix))]
mod imp {
    pub fn install() {}

    pub fn remove_on_signal(_: &std::path::Path) {}
}
