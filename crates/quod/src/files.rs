//! Writes a file whole, or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use tempfile::NamedTempFile;

pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    beside(path, contents)?.persist(path)?;
    Ok(())
}

/// Replaces a file of the user's, if it still holds `old`. A symbolic link stays one.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let (metadata, file) = (fs::metadata(&path)?, beside(&path, new)?);
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // Only root can give a file away; for anyone else it is theirs, as with any editor.
    let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;
    if fs::read(&path)? != old {
        return Err(io::Error::other("it has changed since Quod read it"));
    }
    file.persist(path)?;
    Ok(())
}

fn beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let (directory, as_umask_allows) =
        (path.parent().unwrap_or(Path::new(".")), Permissions::from_mode(0o666));
    let mut file = tempfile::Builder::new().permissions(as_umask_allows).tempfile_in(directory)?;
    file.write_all(contents)?;
    Ok(file)
}
