//! The clock and calendar tools.

mod arithmetic;
mod business;
mod meeting;
mod periods;
mod schedule;
mod zones;

use super::{
    call::{Call, ToolError},
    table::ClockTools,
};
use crate::schema::{
    calculate_time, convert_time, date_range, get_current_time, get_time_ago, list_holidays, meeting_times, next_times,
    time_between,
};

impl ClockTools for Call<'_> {
    fn get_current_time(self, input: get_current_time::Input) -> Result<get_current_time::Output, ToolError> {
        zones::get_current_time(&self, input)
    }

    fn convert_time(self, input: convert_time::Input) -> Result<convert_time::Output, ToolError> {
        zones::convert_time(&self, input)
    }

    fn get_time_ago(self, input: get_time_ago::Input) -> Result<get_time_ago::Output, ToolError> {
        zones::get_time_ago(&self, input)
    }

    fn calculate_time(self, input: calculate_time::Input) -> Result<calculate_time::Output, ToolError> {
        arithmetic::calculate_time(&self, input)
    }

    fn time_between(self, input: time_between::Input) -> Result<time_between::Output, ToolError> {
        arithmetic::time_between(&self, input)
    }

    fn next_times(self, input: next_times::Input) -> Result<next_times::Output, ToolError> {
        schedule::next_times(&self, input)
    }

    fn date_range(self, input: date_range::Input) -> Result<date_range::Output, ToolError> {
        periods::date_range(&self, input)
    }

    fn list_holidays(self, input: list_holidays::Input) -> Result<list_holidays::Output, ToolError> {
        periods::list_holidays(&self, input)
    }

    fn meeting_times(self, input: meeting_times::Input) -> Result<meeting_times::Output, ToolError> {
        meeting::meeting_times(&self, input)
    }
}
