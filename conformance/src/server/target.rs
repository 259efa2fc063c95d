//! The era or revision in which a case runs.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::revision::Revision;

/// Either an era, which stands for the server's newest revision in that era, or one revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Target {
    Era(Era),
    Revision(Revision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Era {
    Legacy,
    Modern,
    /// Modern if the server speaks it, else legacy. For a case that takes too long to run twice.
    Either,
}

impl Target {
    pub fn name(self) -> &'static str {
        match self {
            Self::Era(Era::Legacy) => "legacy",
            Self::Era(Era::Modern) => "modern",
            Self::Era(Era::Either) => "either",
            Self::Revision(revision) => revision.date(),
        }
    }

    /// The newest revision that it can mean.
    pub fn newest(self) -> Revision {
        match self {
            Self::Era(Era::Legacy) => Revision::LEGACY,
            Self::Era(Era::Modern | Era::Either) => Revision::MODERN,
            Self::Revision(revision) => revision,
        }
    }
}
