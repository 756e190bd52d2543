//! The channels that people use, each a thin layer over the same turn.

mod call;
mod hook;
mod jambonz;
mod phone;
mod rasa;
mod settings;
mod signature;
mod speech;
mod twilio;

pub use settings::ChannelSettings;

use super::routes::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .post("/channels/twilio/{domain}/gather", twilio::gather)
        .post("/channels/twilio/{domain}/relay", twilio::connect)
        .get("/channels/twilio/{domain}/relay", twilio::upgrade)
        .post("/channels/twilio/{domain}/status", twilio::status)
        .post("/channels/jambonz/{domain}/call", jambonz::call)
        .post("/channels/jambonz/{domain}/status", jambonz::status)
        .post("/channels/rasa/{domain}/webhooks/rest/webhook", rasa::message)
}
