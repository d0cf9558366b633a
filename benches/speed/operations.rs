//! Occasional dashboard actions and commands, on a small site and on a large one.

use hotboard::base::clock::DAY;

use crate::report::{Table, get_rounds, measure_ms};
use crate::sample::{SIZES, SampleSite};
use crate::support::editor::Editor;

const OTHER_PAGES: [&str; 9] = [
    "/editor/edit?kind=article&id=50",
    "/editor/import",
    "/editor/import-views",
    "/editor/kinds",
    "/editor/alerts",
    "/editor/settings",
    "/editor/people",
    "/api/docs",
    "/api/openapi.json",
];
const ROW_COUNT: u64 = 10_000;

/// One round: its number, and the milliseconds that each operation took.
struct Round<'a> {
    sample: &'a SampleSite,
    editor: Editor<'a>,
    number: usize,
    times: Vec<(&'static str, f64)>,
}

pub async fn compare_site_sizes() {
    let small_times = measure_rounds(SampleSite::small().await).await;
    let large_times = measure_rounds(SampleSite::large().await).await;
    let mut table = Table::new(&["ms", SIZES[0], SIZES[1]]);
    for ((name, small), (_, large)) in small_times.into_iter().zip(large_times) {
        table.add(name, &[small, large]);
    }
    table.print();
}

async fn measure_rounds(sample: SampleSite) -> Vec<(&'static str, f64)> {
    let mut times = Vec::new();
    for number in get_rounds(3) {
        let server = sample.stores.serve(&[]).await;
        server.client.get_text("/articles?q=ready").await;
        let editor = sample.stores.new_editor(&server).await;
        let mut round = Round { sample: &sample, editor, number, times: Vec::new() };
        round.measure_pages().await;
        round.measure_edits().await;
        round.measure_imports().await;
        round.measure_commands().await;
        times.extend(round.times);
    }
    times
}

impl Round<'_> {
    async fn measure_pages(&mut self) {
        for (name, path) in [
            ("the dashboard's items", "/editor/items"),
            ("a search of them", "/editor/items?q=footfall+street"),
            ("Connect", "/editor/connect"),
            ("the audit log", "/editor/changes"),
            ("the dashboard's items as CSV", "/editor/items?csv=items"),
            ("today's report as CSV", "/editor/reports?csv=items"),
        ] {
            self.times.push((name, measure_ms(self.editor.get_text(path)).await));
        }
        let mut slowest = 0_f64;
        for path in OTHER_PAGES {
            slowest = slowest.max(measure_ms(self.editor.get_text(path)).await);
        }
        self.times.push(("the slowest form, or page of API docs", slowest));
    }

    /// Edits items that are among the ten most viewed.
    async fn measure_edits(&mut self) {
        let [first, second, third] = [0, 1, 2].map(|offset| (3 * self.number + offset).to_string());
        let pool = &self.sample.stores.pool;
        let hour = "SELECT min(at) FROM hourly_views JOIN items ON no = item WHERE id = $1";
        let hour: i64 = sqlx::query_scalar(hour).bind(&first).fetch_one(pool).await.unwrap();
        let fields = [("hour", &*hour.to_string()), ("reason", "Rigged")];
        self.measure_post("discounting an hour", "discount", &first, &fields).await;
        let discount = sqlx::query_scalar("SELECT max(no)::text FROM discounts").fetch_one(pool);
        let discount: String = discount.await.unwrap();
        self.measure_post("undoing that", "undo-discount", &first, &[("discount", &discount)])
            .await;
        self.measure_post("merging two items", "merge", &second, &[("into", &first)]).await;
        self.measure_post("undoing the merge", "unmerge", &first, &[("merged", &second)]).await;
        self.measure_post("hiding an item", "hide", &third, &[("reason", "Legal")]).await;
        self.measure_post("deleting it", "delete", &third, &[]).await;

        let list = self.editor.get_page("/editor/items").await;
        let form = list.get_form("Apply").with("change", "tag").with("text", self.number);
        let items = list.select_attributes("[name=item]", "value");
        let form = items.iter().fold(form, |form, item| form.and("item", item));
        let tag = async { assert_eq!(self.editor.submit_form(&form).await.status, 303) };
        let elapsed_ms = measure_ms(tag).await;
        self.times.push(("tagging a page of items", elapsed_ms));
    }

    async fn measure_imports(&mut self) {
        let (installation, number) = (&self.sample.stores.installation, self.number);
        let rows: String =
            (0..ROW_COUNT).map(|row| format!("new-{number}-{row},Story\n")).collect();
        let form = self.editor.get_page("/editor/import").await.get_form("Read the file");
        let import = async {
            let checked =
                self.editor.submit_form(&form.with_file(format!("id,title\n{rows}"))).await;
            let ended = self.editor.submit_form(&checked.get_form("Import")).await;
            assert!(
                ended.html.contains("Imported: 10,000 added"),
                "{:?}",
                ended.select_texts("main")
            );
        };
        let elapsed_ms = measure_ms(import).await;
        self.times.push(("checking and importing 10,000 items in the dashboard", elapsed_ms));

        let day = self.sample.site.calendar.date_at(self.sample.site.clock.now() - 20 * DAY);
        let rows: String =
            (0..ROW_COUNT).map(|row| format!("new-{number}-{row},{day},7\n")).collect();
        std::fs::write(installation.get_path("views.csv"), format!("id,day,views\n{rows}"))
            .unwrap();
        self.measure_command("`import views`, a table of 10,000", "import views views.csv").await;
        let import = sqlx::query_scalar("SELECT max(no)::text FROM view_imports");
        let import: String = import.fetch_one(&self.sample.stores.pool).await.unwrap();
        self.measure_command("`import views --undo`", &format!("import views --undo {import}"))
            .await;
    }

    async fn measure_commands(&mut self) {
        let (site, number) = (&self.sample.site, self.number);
        let week_ago = site.calendar.date_at(site.clock.now() - 7 * DAY);
        for (name, arguments) in [
            ("`export views`, a week", format!("export views --from {week_ago}")),
            ("`audit`", "audit".into()),
            ("`kind add --field`", "kind add article --field topic:facet".into()),
            ("`kind remove --field`", "kind remove article --field topic --confirm".into()),
            ("`backup`", format!("backup {number}.dump")),
            ("`restore --replace`", format!("restore {number}.dump --replace")),
        ] {
            self.measure_command(name, &arguments).await;
        }
    }

    async fn measure_post(
        &mut self,
        name: &'static str,
        action: &str,
        id: &str,
        fields: &[(&str, &str)],
    ) {
        let path = format!("/editor/{action}?kind=article&id={id}");
        let post = async {
            let (status, page) = self.editor.post(&path, fields).await;
            assert_eq!(status, 303, "{name}: {page}");
        };
        let elapsed_ms = measure_ms(post).await;
        self.times.push((name, elapsed_ms));
    }

    async fn measure_command(&mut self, name: &'static str, arguments: &str) {
        let arguments: Vec<_> = arguments.split(' ').collect();
        let elapsed_ms =
            measure_ms(async { self.sample.stores.installation.run(&arguments) }).await;
        self.times.push((name, elapsed_ms));
    }
}
