//! A result's `note`.

use jiff::Timestamp;

use crate::clock::{Database, Zone, moment::Moment};

/// Sentences for the model, each said once.
pub struct Notes<'a> {
    zones: &'a Database,
    sentences: Vec<String>,
}

impl<'a> Notes<'a> {
    pub fn new(zones: &'a Database) -> Notes<'a> {
        Notes { zones, sentences: Vec::new() }
    }

    pub fn add(&mut self, sentences: impl IntoIterator<Item = String>) {
        for sentence in sentences {
            if !self.sentences.contains(&sentence) {
                self.sentences.push(sentence);
            }
        }
    }

    /// Adds a warning if `zone` is likely not the one that was meant at this instant.
    pub fn check_zone(&mut self, zone: &Zone, at: Timestamp) {
        self.add(self.zones.zone_warning(zone, at));
    }

    /// Adds what was assumed in reading a moment, and checks the zone that it names.
    pub fn add_moment(&mut self, moment: &Moment) {
        self.add(moment.notes.iter().cloned());
        moment.named_zone.iter().for_each(|zone| self.check_zone(zone, moment.at));
    }

    pub fn into_text(self) -> Option<String> {
        (!self.sentences.is_empty()).then(|| self.sentences.join(" "))
    }
}
