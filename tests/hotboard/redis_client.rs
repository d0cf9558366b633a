//! The Redis client's timeout, and its recovery from each kind of failed connection.

use hotboard::base::error::Result;
use hotboard::storage::redis::{Redis, RedisEndpoint, connect_redis};
use rustix::process::Signal;

use crate::support::servers;

async fn connect_client(url: &str) -> Redis {
    connect_redis(&RedisEndpoint::parse(url, None).unwrap(), false).await.unwrap()
}

async fn get_client_id(client: &Redis) -> Result<i64> {
    client.query(redis::cmd("CLIENT").arg("ID")).await
}

#[tokio::test]
async fn a_timeout_names_the_command_and_replaces_the_connection() {
    let server = servers::Redis::start(&[]);
    let client = connect_client(&server.url()).await;
    let old_id = get_client_id(&client).await.unwrap();
    server.process.send_signal(Signal::STOP);
    let error = get_client_id(&client).await.unwrap_err();
    server.process.send_signal(Signal::CONT);
    assert_eq!(error.to_string(), "Redis did not answer CLIENT within 1500 ms");
    assert_ne!(get_client_id(&client).await.unwrap(), old_id);
}

#[tokio::test]
async fn the_first_command_after_an_outage_succeeds() {
    let mut server = servers::Redis::start(&[]);
    let client = connect_client(&server.url()).await;
    server.kill();
    for _ in 0..3 {
        get_client_id(&client).await.unwrap_err();
        // Lets the reconnection attempt fail in the background.
        tokio::task::yield_now().await;
    }
    server.restart();
    get_client_id(&client).await.unwrap();
}

#[tokio::test]
async fn a_connection_to_a_demoted_primary_is_replaced() {
    let (server, primary) = (servers::Redis::start(&[]), servers::Redis::start(&[]));
    let client = connect_client(&server.url()).await;
    let old_id = get_client_id(&client).await.unwrap();
    server.query::<()>(&["REPLICAOF", "127.0.0.1", &primary.port.to_string()]);
    client.query::<()>(redis::cmd("SET").arg("key").arg(1)).await.unwrap_err();
    assert_ne!(get_client_id(&client).await.unwrap(), old_id);
}

#[tokio::test]
async fn a_rejected_password_is_tried_again() {
    let server = servers::Redis::start(&[]);
    server.query::<()>(&["ACL", "SETUSER", "app", "on", ">secret", "+@all"]);
    let client = connect_client(&server.url().replace("//", "//app:secret@")).await;
    server.query::<()>(&["ACL", "SETUSER", "app", "off"]);
    server.query::<()>(&["CLIENT", "KILL", "USER", "app"]);
    for _ in 0..3 {
        get_client_id(&client).await.unwrap_err();
    }
    server.query::<()>(&["ACL", "SETUSER", "app", "on"]);
    get_client_id(&client).await.unwrap();
}

#[tokio::test]
async fn a_flushed_script_is_loaded_again() {
    let server = servers::Redis::start(&[]);
    let client = connect_client(&server.url()).await;
    let script = redis::Script::new("return 7");
    for _ in 0..2 {
        assert_eq!(client.run_script::<i64>(&script.prepare_invoke()).await.unwrap(), 7);
        server.query::<()>(&["SCRIPT", "FLUSH"]);
    }
}
