//! What a probe offers to a server, and how it answers the server's own requests.

use serde_json::{Value, json};
use url::Url;

use crate::rules::hosts::{Host, LaunchPlan};

#[derive(Clone)]
pub struct ClientSide {
    /// Claude Code names its project as the one root. Nothing is known of the other hosts' roots.
    root: Option<Url>,
    /// The server put a question to the user, which a probe cannot answer.
    pub was_user_asked: bool,
}

impl ClientSide {
    pub fn of(plan: &LaunchPlan) -> ClientSide {
        let root = Url::from_file_path(&plan.folder).ok().filter(|_| plan.host == Host::ClaudeCode);
        ClientSide { root, was_user_asked: false }
    }

    pub fn capabilities(&self) -> Value {
        match self.root {
            Some(_) => json!({ "roots": {}, "elicitation": {} }),
            None => json!({}),
        }
    }

    /// Returns the result for one of the server's requests, or `None` for an unknown method.
    pub fn answer(&mut self, method: &str) -> Option<Value> {
        match method {
            "ping" => Some(json!({})),
            "roots/list" => {
                let roots = self.root.iter().map(|root| json!({ "uri": root.as_str() }));
                Some(json!({ "roots": Vec::from_iter(roots) }))
            }
            "elicitation/create" => {
                self.was_user_asked = true;
                Some(json!({ "action": "cancel" }))
            }
            _ => None,
        }
    }
}
