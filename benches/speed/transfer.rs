//! A million items in and out, against Postgres's own `COPY` on the same table.

use std::fs::File;
use std::process::{Command, Stdio};

use hotboard::storage::embedded::find_postgres;

use crate::harness::{MILLION, Stores, write_articles};
use crate::report::{Table, get_rounds, measure_ms};

pub async fn compare_with_copy() {
    let stores = Stores::start().await;
    let (installation, psql) = (&stores.installation, find_postgres(None).unwrap().join("psql"));
    write_articles(&installation.get_path("articles.csv"), MILLION);
    installation.run(&["key", "list"]);
    let sql = |text: &str| {
        let mut command = Command::new(&psql);
        command.args([&stores.postgres.url(), "--quiet", "-c", text]);
        command.current_dir(&installation.directory);
        command
    };
    let time = async |mut command: Command, output: &str| {
        assert!(sql("CHECKPOINT").status().unwrap().success());
        command.stdout(File::create(installation.get_path(output)).unwrap()).stderr(Stdio::null());
        measure_ms(async { assert!(command.status().unwrap().success()) }).await / 1000.0
    };
    let hotboard =
        |arguments: &str| installation.build_command(&Vec::from_iter(arguments.split(' ')));

    let mut table = Table::new(&["a million items", "seconds", "× `COPY`'s"]);
    for _ in get_rounds(3) {
        time(sql("TRUNCATE items CASCADE"), "out").await;
        let import = time(hotboard("import article articles.csv"), "out").await;
        time(sql("VACUUM ANALYZE items"), "out").await;
        let again = time(hotboard("import article articles.csv"), "out").await;
        let export = time(hotboard("export items"), "export.csv").await;
        let copy_out = time(sql(r"\copy items TO pstdout CSV"), "copy.csv").await;
        time(sql("TRUNCATE items CASCADE"), "out").await;
        let copy_in = time(sql(r"\copy items FROM copy.csv CSV"), "out").await;
        let exported = std::fs::read(installation.get_path("export.csv")).unwrap();
        assert_eq!(memchr::memchr_iter(b'\n', &exported).count() as u64, MILLION + 1);
        table.add("import", &[import, import / copy_in]);
        table.add("the same import again", &[again, again / copy_in]);
        table.add("export", &[export, export / copy_out]);
    }
    table.print();
}
