//! How a connection begins in each era.

use std::time::Instant;

use serde_json::{Value, json};

use super::{Session, client_info};
use crate::jsonrpc::Message;
use crate::revision::Revision;
use crate::server::failure::Failure;

impl Session<'_> {
    /// Opens a legacy connection in the session's revision, and returns the reply to `initialize`.
    pub fn handshake(&mut self) -> Result<Value, Failure> {
        let capabilities = self.client_capabilities();
        let params =
            json!({"protocolVersion": self.revision, "capabilities": capabilities, "clientInfo": client_info()});
        let reply = self.request("initialize", Some(params), None)?;
        self.handshake = Some((self.sent.trim_end().to_owned(), reply.clone()));
        if reply.get("result").is_some() {
            self.connection.send(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n".to_vec());
        }
        Ok(reply)
    }

    /// Switches to the revision that the server chose in its reply to `initialize`.
    pub fn adopt_revision(&mut self, reply: &Message) {
        let agreed = reply.value["result"]["protocolVersion"].as_str().and_then(Revision::from_date);
        self.revision = agreed.filter(|agreed| !agreed.is_modern()).unwrap_or(self.revision);
    }

    /// Returns the reply to `server/discover`. The server may turn out to be legacy, so it may send requests meanwhile.
    pub fn probe(&mut self) -> Result<Value, Failure> {
        self.is_probing = true;
        let id = self.send_request("server/discover", None, None);
        let deadline = self.deadline().min(Instant::now() + self.server.timeouts.reply());
        if self.read_until(deadline, Self::has_reply)?.is_err() {
            // A server that ignores discovery will answer only the ping. One that is slow to start will answer both.
            self.startup_ping = Some(self.send_request("ping", None, None));
        }
        let reply = self.reply_to(&id)?;
        self.is_probing = false;
        Ok(reply.value)
    }
}
