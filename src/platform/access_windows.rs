//! Who owns a file, and who may read it.

use std::{fs::Metadata, io, os::windows::ffi::OsStrExt, path::Path};

use windows_sys::Win32::{
    Foundation::{ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED},
    Security::{DACL_SECURITY_INFORMATION, GetFileSecurityW, SetFileSecurityW},
};

/// A new file takes its folder's access list, whoever writes it.
pub fn is_root_in_a_users_folder(_: &Path) -> bool {
    false
}

/// The standard library cannot tell here.
pub fn has_hard_links(_: &Metadata) -> bool {
    false
}

/// Gives the file `to` the access list of `from`.
pub fn copy_access(from: &Path, to: &Path) -> io::Result<()> {
    // A list has at most 64 KiB, and its descriptor must be aligned.
    let mut descriptor = vec![0u32; 1 << 15];
    let (size, mut needed) = (size_of_val(&descriptor[..]) as u32, 0);
    let [from, to] = [from, to].map(|path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>());
    let buffer = descriptor.as_mut_ptr().cast();
    // SAFETY: both paths end in a NUL, and the buffer has `size` bytes. The first call fills it for the second.
    let is_copied = unsafe {
        GetFileSecurityW(from.as_ptr(), DACL_SECURITY_INFORMATION, buffer, size, &mut needed) != 0
            && SetFileSecurityW(to.as_ptr(), DACL_SECURITY_INFORMATION, buffer) != 0
    };
    let error = io::Error::last_os_error();
    let volume_has_no_lists =
        matches!(error.raw_os_error().map(i32::cast_unsigned), Some(ERROR_NOT_SUPPORTED | ERROR_INVALID_FUNCTION));
    if is_copied || volume_has_no_lists { Ok(()) } else { Err(error) }
}
