//! What the installer needs of the system: where programs keep their files, and who may read them.

use std::{
    env,
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
};

/// Whether people here write `~` for their home folder.
pub const WRITES_HOME_AS_TILDE: bool = cfg!(unix);
/// Whether `XDG_STATE_HOME` and `XDG_DATA_HOME` apply here.
pub const FOLLOWS_XDG: bool = !cfg!(any(windows, target_os = "macos"));

/// Another program's choice of something, such as a folder, on each system.
pub struct PerSystem<T> {
    pub linux: T,
    pub macos: T,
    pub windows: T,
}

impl<T> PerSystem<T> {
    pub fn current(self) -> T {
        match env::consts::OS {
            "macos" => self.macos,
            "windows" => self.windows,
            _ => self.linux,
        }
    }
}

/// The file name of the program `name`.
pub fn executable(name: &str) -> PathBuf {
    format!("{name}{}", env::consts::EXE_SUFFIX).into()
}

#[cfg(unix)]
pub fn has_hard_links(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

/// The standard library cannot tell here.
#[cfg(windows)]
pub fn has_hard_links(_: &Metadata) -> bool {
    false
}

/// Gives the file `to` the mode and the owner of `from`.
pub fn copy_access(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        let old = fs::metadata(from)?;
        // Only root may, and under sudo it must.
        _ = chown(to, Some(old.uid()), Some(old.gid()));
    }
    Ok(())
}
