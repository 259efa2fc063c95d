//! Who owns a file, and who may read it.

use std::{
    fs::{self, Metadata},
    io,
    os::unix::fs::{MetadataExt, chown},
    path::Path,
};

/// Whether root is about to write where another user's files are, as under `sudo` with that user's `HOME`.
pub fn is_root_in_a_users_folder(path: &Path) -> bool {
    let nearest = path.ancestors().find_map(|it| fs::metadata(it).ok());
    rustix::process::geteuid().is_root() && nearest.is_some_and(|it| it.uid() != 0)
}

pub fn has_hard_links(file: &Metadata) -> bool {
    file.nlink() > 1
}

/// Gives the empty file `to` the owner, group, access list and mode of `from`.
pub fn copy_access(from: &Path, to: &Path) -> io::Result<()> {
    let (old, new) = (fs::metadata(from)?, fs::metadata(to)?);
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        chown(to, Some(old.uid()), Some(old.gid()))?;
    }
    copy_access_list(from, to)?;
    fs::set_permissions(to, old.permissions())
}

/// Here a copy takes the list along.
#[cfg(target_os = "macos")]
fn copy_access_list(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::File::create(to).map(drop)
}

#[cfg(not(target_os = "macos"))]
fn copy_access_list(from: &Path, to: &Path) -> io::Result<()> {
    use rustix::{
        fs::{XattrFlags, getxattr, removexattr, setxattr},
        io::Errno,
    };
    const NAME: &str = "system.posix_acl_access";
    const MAX_ATTRIBUTE_BYTES: usize = 1 << 16;

    let mut list = vec![0; MAX_ATTRIBUTE_BYTES];
    let copied = match getxattr(from, NAME, &mut list[..]) {
        Ok(length) => setxattr(to, NAME, &list[..length], XattrFlags::empty()),
        // The new file may have inherited a list from its folder.
        Err(Errno::NODATA) => removexattr(to, NAME).or_else(|it| if it == Errno::NODATA { Ok(()) } else { Err(it) }),
        Err(Errno::NOTSUP) => Ok(()),
        Err(error) => Err(error),
    };
    Ok(copied?)
}
