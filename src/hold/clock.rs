//! With `--clock`: the time, told to the model unasked.

use std::time::Duration;

use super::Case;
use crate::text::{duration, printable};

const TELL_AGAIN_AFTER: Duration = Duration::from_secs(15 * 60);

impl Case<'_> {
    pub(super) fn tell_time_at_prompt(&mut self) {
        if self.settings.tells_time {
            let previous = self.told.last_prompt.replace(self.now);
            let gap = previous.and_then(|previous| self.now.checked_since(&previous));
            let gap = gap.map(|gap| format!(" The user's previous prompt was {} ago.", duration(gap.as_secs())));
            self.tell_time(&gap.unwrap_or_default());
        }
    }

    pub(super) fn tell_time_if_due(&mut self) {
        let knows = self.told.at.is_some_and(|at| self.now.is_within(TELL_AGAIN_AFTER, &at));
        if self.settings.tells_time && !knows {
            self.tell_time("");
        }
    }

    fn tell_time(&mut self, afterword: &str) {
        self.told.at = Some(self.now);
        let reading = (self.settings.zones)()
            .and_then(|(_, zone)| zone.reading(self.now.wall).map_err(|error| format!("the time {error}")));
        match reading {
            Ok(it) => self
                .verdict
                .to_model
                .push(format!("It is {}, {} ({}).{afterword}", it.day_of_week, it.datetime, it.timezone)),
            Err(error) => {
                self.verdict.to_user.push(printable(&format!("The model was not told the time: {error}")).collect())
            }
        }
    }
}
