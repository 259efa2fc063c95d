//! No payload ties a timer unless it names the tool that starts one.
#![no_main]

use timekeeper_mcp::host::event::{Event, Kind};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(Some(Event { kind: Kind::AfterTool { started_timer: Some(_) }, .. })) = Event::parse(input) {
        let text = String::from_utf8_lossy(input);
        assert!(text.contains("start_timer") || text.contains("\\u"));
    }
});
