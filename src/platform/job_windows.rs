//! A command and all that it starts. We share one job object with them, which ends them all when we end, in whatever
//! way. Joining it before the command starts leaves no moment in which a process could escape.

use std::{
    io,
    os::windows::io::AsRawHandle,
    process::{Child, Command},
    ptr,
    time::Duration,
};

use windows_sys::{
    Win32::{
        Foundation::{FALSE, HANDLE, TRUE},
        System::{
            Console::SetConsoleCtrlHandler,
            JobObjects::{
                AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
                JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
            },
            Threading::{GetCurrentProcess, WaitForSingleObject},
        },
    },
    core::BOOL,
};

pub struct Job {
    command: Child,
    /// Only our exit closes it.
    object: HANDLE,
    is_killed: bool,
}

impl Job {
    pub fn spawn(command: &mut Command) -> io::Result<Job> {
        // SAFETY: both arguments may be null. If this fails, so does each use of the handle.
        let object = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        set_limits(object, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(object, GetCurrentProcess()) })?;
        // SAFETY: the handler touches nothing.
        check(unsafe { SetConsoleCtrlHandler(Some(leave_to_command), TRUE) })?;
        Ok(Job { command: command.spawn()?, object, is_killed: false })
    }

    /// Waits for up to `time`. Returns the command's status once it has ended.
    pub fn wait(&mut self, time: Duration) -> Option<i32> {
        // SAFETY: `self.command` keeps the handle open.
        unsafe { WaitForSingleObject(self.command.as_raw_handle(), time.as_millis().try_into().unwrap_or(u32::MAX)) };
        let status = self.command.try_wait().ok()??;
        // A command that ends by itself may leave a server running.
        if !self.is_killed {
            _ = set_limits(self.object, 0);
        }
        status.code()
    }

    /// Windows has no way to ask: Ctrl-Break would reach the user's shell too.
    pub fn terminate(&mut self) {
        self.kill();
    }

    /// The rest end with us.
    pub fn terminate_rest(&mut self) {}

    pub fn is_gone(&mut self) -> bool {
        !matches!(self.command.try_wait(), Ok(None))
    }

    pub fn kill(&mut self) {
        self.is_killed = true;
        // The command may have ended by itself, but too late to leave anything running.
        _ = set_limits(self.object, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
        _ = self.command.kill();
    }
}

/// The console gives Ctrl-C and Ctrl-Break to the command too, which may well go on.
extern "system" fn leave_to_command(_event: u32) -> BOOL {
    TRUE
}

fn set_limits(object: HANDLE, flags: JOB_OBJECT_LIMIT) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    let (pointer, size) = (ptr::from_ref(&limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the pointer and the size are those of the structure that this class takes.
    check(unsafe { SetInformationJobObject(object, JobObjectExtendedLimitInformation, pointer, size) })
}

fn check(result: BOOL) -> io::Result<()> {
    if result == FALSE { Err(io::Error::last_os_error()) } else { Ok(()) }
}
