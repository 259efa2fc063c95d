//! The daily sweep of the state folder.

use std::{path::Path, time::Duration};

use super::{
    Disk, Error, Store,
    conversation::{Conversation, Tie},
    format::Stored,
    told::Told,
};
use crate::now::Now;

/// Holds the time of the last sweep.
const MARK_FILE: &str = ".timekeeper-swept";
const INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);

impl Stored for Now {
    const NEWEST_FORMAT: u64 = 1;
}

pub fn is_due(timers: &Disk, now: Now) -> bool {
    match timers.folder().read::<Now>(Path::new(MARK_FILE)) {
        Ok(Some(last)) => !now.is_within(INTERVAL, &last) || last.wall > now.wall,
        Ok(None) | Err(_) => timers.folder().root().is_dir(),
    }
}

/// Deletes expired timers, and the files of conversations that have nothing left. A sweep that is cut short is due again.
pub fn sweep(timers: &Disk, now: Now) -> Result<(), Error> {
    let folder = timers.folder();
    timers.delete_expired(now)?;
    let has_expired = |tie: &Tie| tie.is_old(now) && matches!(timers.get(tie.timer_id), Err(Error::Unknown(_)));
    // One that cannot be read is left alone: a newer release may have written it.
    let pruned = |id| {
        let mut conversation = Conversation::read(folder, id).ok()?;
        let expired = conversation.ties.extract_if(.., |tie| has_expired(tie)).count();
        (expired > 0 || !conversation.matters()).then_some(conversation)
    };
    for id in Conversation::all(folder)?.into_iter().filter(|&id| pruned(id).is_some()) {
        let locked = folder.lock()?;
        pruned(id).map_or(Ok(()), |conversation| conversation.write(&locked, id))?;
    }
    for id in Told::all(folder)?.into_iter().filter(|&id| !Told::read(folder, id).matters(now)) {
        let locked = folder.lock()?;
        Told::read(folder, id).write(&locked, id, now)?;
    }
    Ok(folder.lock()?.write(Path::new(MARK_FILE), &now)?)
}
