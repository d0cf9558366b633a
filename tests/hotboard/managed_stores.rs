//! What hosted Postgres and Redis services do differently, imitated on loopback.

use std::process::Command;

use hotboard::history::archiver;
use sqlx::AssertSqlSafe;

use crate::import::import_items;
use crate::support::process::Installation;
use crate::support::servers::{Postgres, Redis, find_free_port};
use crate::support::wait::CommandExt;
use crate::support::{TestSite, wait_until};

#[tokio::test]
async fn saved_views_survive_a_crash_with_asynchronous_commits() {
    let mut postgres = Postgres::start();
    let site =
        TestSite::start_with(|config| config.storage.database_url = Some(postgres.url())).await;
    site.put_articles(&["a"]).await;
    postgres.execute("ALTER SYSTEM SET synchronous_commit = off").await;
    postgres.execute("ALTER SYSTEM SET wal_writer_delay = '10s'").await;
    postgres.execute("SELECT pg_reload_conf()").await;
    // The first crash meets connections from before the change, and the others new ones.
    for round in 1..=3 {
        for _ in 0..3 {
            site.add_views("a", 10).await;
            site.process_visits().await;
        }
        postgres.crash();
        postgres.restart();
        let is_saved = async || archiver::archive_all_shards(&site.app.site).await.is_ok();
        wait_until("the log is saved", is_saved).await;
        assert_eq!(site.count_saved_views().await, 30 * round);
    }
}

async fn list_accessible_relations(postgres: &Postgres, role: &str) -> Vec<String> {
    let relations = sqlx::query_scalar(AssertSqlSafe(format!(
        "SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace AND CASE
             WHEN relkind = 'S' THEN has_sequence_privilege('{role}', oid, 'USAGE, UPDATE')
             WHEN relkind IN ('r', 'v') THEN has_table_privilege('{role}', oid, 'SELECT, INSERT')
         END ORDER BY 1"
    )));
    relations.fetch_all(&mut postgres.connect().await).await.unwrap()
}

#[tokio::test]
async fn default_privileges_give_no_access_to_our_tables() {
    for grantee in ["anon", "PUBLIC"] {
        let (postgres, redis) = (Postgres::start(), Redis::start(&[]));
        postgres
            .execute(&format!(
                "CREATE ROLE anon; CREATE ROLE analyst;
                 ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO {grantee};
                 ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO {grantee};
                 CREATE TABLE orders ()"
            ))
            .await;
        let installation = Installation::with_stores(&postgres, &redis);
        installation.run(&["editor", "add", "first"]);
        assert_eq!(list_accessible_relations(&postgres, "anon").await, ["orders"]);

        postgres.execute("GRANT SELECT ON daily_views TO analyst").await;
        installation.run(&["editor", "list"]);
        let relations = list_accessible_relations(&postgres, "analyst").await;
        assert!(relations.contains(&"daily_views".into()), "an explicit grant stays");
    }
}

#[test]
fn an_eviction_policy_needs_an_unlimited_maxmemory() {
    let installation = Installation::embedded();
    let redis = Redis::start(&["--maxmemory-policy", "volatile-lru"]);
    let arguments = ["key", "list", "--redis-url", &redis.url(), "--allow-volatile-redis"];
    installation.assert_fails(&arguments[..4], "--allow-volatile-redis");
    installation.run(&arguments);
    redis.query::<()>(&["CONFIG", "SET", "maxmemory", "1gb"]);
    installation.assert_fails(&arguments, "maxmemory-policy noeviction");
}

/// ElastiCache Serverless refuses longer commands.
#[tokio::test]
async fn no_redis_command_has_over_3999_arguments() {
    let redis = Redis::start(&["--slowlog-log-slower-than", "0", "--slowlog-max-len", "1000000"]);
    let site = TestSite::start_with(|config| config.storage.redis_url = Some(redis.url())).await;
    let catalog: String = (0..6000).map(|id| format!("{id},Title,1\n")).collect();
    import_items(&site, "article", format!("id,title,views\n{catalog}"), &[]).await.unwrap();
    let send_batch = |batch: u32| {
        let ids = batch * 1000..(batch + 1) * 1000;
        site.send_batch(
            ids.map(|id| serde_json::json!({ "kind": "article", "id": id, "member": 1 })),
        )
    };
    futures::future::join_all((0..6).map(send_batch)).await;
    site.process_visits().await;
    site.assert_audit_agrees().await;

    // An entry has 31 arguments, and then the number of the others. Calls from Lua have no client.
    let script = "local most = 0
        for _, entry in ipairs(redis.call('SLOWLOG', 'GET', -1)) do
          local more = entry[4][1]:find('^EVAL') and entry[4][32]
          most = math.max(most, tonumber(more and more:match('(%d+) more arguments')) or 0)
        end
        return most + 31";
    let longest: u32 = redis.query(&["EVAL", script, "0"]);
    assert!((1000..=3999).contains(&longest), "{longest} arguments");
}

/// Returns a Redis with a certificate from the authority `ca.pem`, and its TLS URL.
fn start_tls_redis(installation: &Installation, options: &[&str]) -> (Redis, String) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
    for arguments in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=other -keyout other.key -out other.pem",
        "-subj /CN=redis -keyout redis.key -out redis.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        let mut command = Command::new("openssl");
        command.args(request.split(' ')).args(arguments.split_whitespace());
        let output = command.current_dir(&installation.directory).run_with_timeout();
        assert!(output.status.success(), "{output:?}");
    }
    let port = find_free_port().to_string();
    let [certificate, key] =
        ["redis.pem", "redis.key"].map(|name| installation.get_path(name).display().to_string());
    let tls_options = [
        ["--tls-port", &port],
        ["--tls-cert-file", &certificate],
        ["--tls-key-file", &key],
        ["--tls-auth-clients", "no"],
    ];
    let redis = Redis::start(&[tls_options.as_flattened(), options].concat());
    (redis, format!("rediss://127.0.0.1:{port}"))
}

#[tokio::test]
async fn a_private_certificate_is_verified_against_the_ca_file() {
    let mut installation = Installation::embedded();
    let (_redis, url) = start_tls_redis(&installation, &[]);
    installation.variables.push(("REDIS_URL", url));
    installation.assert_fails(&["serve", "--listen", "127.0.0.1:0"], "--redis-ca-file");
    installation.assert_fails(&["key", "list", "--redis-ca-file", "other.pem"], "certificate");
    installation.assert_fails(&["key", "list", "--redis-ca-file", "ca.key"], "ca.key");

    installation.variables.push(("HOTBOARD_REDIS_CA_FILE", "ca.pem".into()));
    installation.import_articles(1);
    installation.serve(&[]).client.add_views("0", 2).await;
    assert_eq!(installation.count_exported_views(), 2);
}

#[tokio::test]
async fn the_ca_file_applies_to_every_node_of_a_cluster() {
    let mut installation = Installation::embedded();
    let (bus_port, authority) = (find_free_port().to_string(), installation.get_path("ca.pem"));
    let options = [
        ["--cluster-enabled", "yes"],
        ["--cluster-port", &bus_port],
        ["--cluster-announce-ip", "127.0.0.1"],
        ["--tls-cluster", "yes"],
        ["--tls-ca-cert-file", authority.to_str().unwrap()],
    ];
    let (redis, url) = start_tls_redis(&installation, options.as_flattened());
    redis.query::<()>(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]);
    let is_up = async || redis.query::<String>(&["CLUSTER", "INFO"]).contains("cluster_state:ok");
    wait_until("the cluster is up", is_up).await;
    installation
        .variables
        .extend([("REDIS_URL", url), ("HOTBOARD_REDIS_CA_FILE", "ca.pem".into())]);
    installation.import_articles(1);
    installation.serve(&[]).client.add_views("0", 2).await;
}

#[test]
fn an_insecure_url_skips_verification() {
    let installation = Installation::embedded();
    let (_redis, url) = start_tls_redis(&installation, &[]);
    installation.run(&["audit", "--redis-url", &format!("{url}/#insecure")]);
}

#[tokio::test]
async fn a_full_disk_of_postgres_is_reported_as_such() {
    let postgres = Postgres::start();
    let site =
        TestSite::start_with(|config| config.storage.database_url = Some(postgres.url())).await;
    site.put_articles(&["a"]).await;
    postgres
        .execute(
            "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
             CREATE TRIGGER fail BEFORE UPDATE ON shards EXECUTE FUNCTION fail()",
        )
        .await;
    site.add_views("a", 1).await;
    let is_reported = async || site.get_readiness().await.contains("the disk of Postgres is full");
    wait_until("/readyz names the disk", is_reported).await;
}
