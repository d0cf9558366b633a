### English, the source for all translations. The API, the CLI and the server's log use a message's
### `.technical` attribute if it has one. Translations omit those attributes.

## The language

digit-separator = ,
decimal-mark = { "." }
untranslated = { $text }

## Errors in a URL

error-no-page = There is no page at this address.
    .technical = there is no page at this URL
error-no-item = This item does not exist, or is not published.
    .technical = there is no { $kind } with the id { $id }
error-parameter = This address is not valid: “{ $name }” cannot be { $value }.
    .technical = { $name }: { $cause }
error-parameter-missing = This address is not complete: “{ $name }” is missing.
    .technical = { $name } is missing
error-parameter-repeated = This address is not valid: it gives “{ $name }” more than once.
    .technical = { $name } is given more than once
error-limit = A board shows from 1 to { $max } items.
    .technical = limit must be from 1 to { $max }, not { $value }
error-kind = This site has no kind { $name }.
    .technical = unknown kind { $name }: use one of { $known }
error-facet = { $text } is not a filter. Write it like tags:food.
    .technical = facet: write { $text } as NAME:VALUE, such as tags:food
error-facet-value = { $value } is not a valid value for “{ $name }”.
    .technical = { $name }: { $value } is not a valid facet value: it must have 1 to { $bytes } bytes and no NUL character
error-no-facet = Items cannot be filtered by { $name }.
    .technical = facet: { $name } is not one of { $known }
error-too-many-facets = Filter by at most { $max } values at once.
    .technical = facet: at most { $max } values are allowed
error-published-within = { $value } is not a valid maximum age. Write it like 48h or 7d, up to { $days }d.
    .technical = published_within: { $value } is not a duration such as 90m, 48h or 7d, up to { $days }d
error-search-length = Search for at most { $max } characters.
    .technical = q: the search text must have at most { $max } characters
error-time = { $text } is not a date or a time. Write it like 2027-01-31 or 2027-01-31T09:00.
    .technical = { $text } is not a time: write 2027-01-31, 2027-01-31T09:00 or 2027-01-31T09:00:00+09:00
error-future = That time is in the future. Choose an earlier one.
    .technical = `{ $name }` is in the future
error-in-parameter = { $cause }
    .technical = { $name }: { $cause }
error-ends-first = The last day is before the first.
    .technical = `to` is before `from`
error-period-length = A period covers at most { GROUPED($days) } days.
    .technical = `from` and `to` may cover at most { $days } days
error-window-and-days = Choose either a window or a date range.
    .technical = `from` and `to` cannot be combined with `window` or `at`
error-exclude = At most { $max } items can be left out.
    .technical = exclude: at most { $max } ids are allowed, each of up to 2,000 bytes
error-row-field = A board cannot show the field { $name }.
    .technical = fields: { $name } is not a field that a ranking can include
error-zone = { $name } is not a time zone. Use a name such as Asia/Seoul or UTC.
    .technical = unknown time zone { $name }: use an IANA name such as Asia/Seoul or UTC
error-no-past = Only the hour, day, week and month have past boards.
    .technical = `at` requires `window` to be hour, day, week or month, not { $window }
error-hours-kept = Hours are kept for { $days } days. Choose the whole day instead.
    .technical = hourly data is kept for { $days } days: request whole days instead
error-body-size = The request is too large or incomplete.
    .technical = the request body is larger than { $bytes } bytes, or is incomplete
error-body-late = The request timed out while it was being sent. Please try again.
    .technical = reading the request body timed out
error-unavailable = The site is busy, or its database is unavailable.
    .technical = Postgres or Redis is unavailable: try again
error-internal = Something went wrong on our side. The server's log has the cause.
    .technical = internal error: the server's log has the cause
error-private = This part of the site is not public.
    .technical = this is not public: send an API key with the scope `read`

## Errors in a field

invalid-required = This is required.
    .technical = is required
invalid-nul = This contains a character that cannot be saved (NUL).
    .technical = must not contain a NUL character
invalid-length = This is longer than { GROUPED($max) } characters.
    .technical = is longer than { $max } characters
invalid-id-control = An ID cannot contain line breaks or control characters.
    .technical = must not contain line breaks or control characters
invalid-id-dots = An ID cannot be only dots.
    .technical = cannot be only dots, which browsers remove from URLs
invalid-link = { $text } is not a web address that starts with https:// or http://.
    .technical = { $text } is not a URL that starts with https:// or http://
invalid-count = { $text } is not a whole number of up to 15 digits.
    .technical = { $text } is not a whole number from 0 to { $max }
invalid-number = { $text } is not a number of up to 15 digits.
    .technical = { $text } is not a number of up to 15 digits
invalid-decimal-mark = { $text } has an ambiguous decimal mark. Write { $whole } or { $decimal }.
    .technical = { $text } has an ambiguous decimal mark: write { $whole } or { $decimal }
invalid-tags = There are more than { $max } values.
    .technical = has more than { $max } values
invalid-flag = { $text } is neither yes nor no.
    .technical = { $text } is not true or false
invalid-date = { $text } is not a date. Write it like 2026-11-03.
    .technical = { $text } is not a date: write it as 2026-11-03
invalid-date-order = { $text } is an ambiguous date. Write it like 2026-11-03.
    .technical = { $text } could be day/month or month/day, or year first: write it as 2026-11-03
invalid-closes-first = The last day is before the first.
    .technical = closes_on is before opens_on
invalid-picture-size = The picture is larger than { $megabytes } MB.
invalid-picture-pixels = The picture has more than { $megapixels } million pixels. Reduce its resolution.
invalid-picture-damaged = The picture is damaged or incomplete.
invalid-picture-type = The file is not a PNG, JPEG, GIF, WebP or AVIF.

## Errors in a file

import-refused =
    Nothing was imported:
    { $problems }
    .technical =
        nothing was imported:
        { $problems }
        `hotboard import --skip-bad-rows FILE.csv` imports the valid rows and writes the others to FILE.csv
import-cell = Row { $row }, column { $header }: { $error }
    .technical = row { $row }, column { $header }: { $error }
import-header = Header number { $column }: { $error }
    .technical = header number { $column } { $error }
import-error-value = It contains the error { $error }. Correct or empty it.
    .technical = contains the error { $error }: correct or empty it
import-uncalculated = It is a formula with no saved result. Open the file in a spreadsheet, recalculate it and save it.
    .technical = is a formula with no saved result: open the file in a spreadsheet, recalculate it and save it
import-rounded = { $text } has lost digits in a spreadsheet. Store the column as text, and enter it again.
    .technical = { $text } has lost digits in a spreadsheet: store the column as text, and enter it again
import-stray-quote = Row { $row } has text after a closing quote. Put the whole cell in quotes, and double those inside it.
    .technical = row { $row } has text after a closing quote: put the whole cell in quotes, and double those inside it
import-lone-backslash = Row { $row } has a single backslash, but this file escapes quotes with backslashes. Write two backslashes.
import-old-workbook = This is an old .xls file, or a workbook with a password. Save it as xlsx or CSV, without a password.
    .technical = this is an old .xls file, or a workbook with a password: save it as xlsx or CSV, without a password
import-nested = It is a list or an object, not a plain value.
    .technical = is a list or an object, not a plain value
import-repeated-id = Row { $row }: the ID { $id } is also in row { $first }, with other values.
    .technical = row { $row }: the id { $id } is also in row { $first }, with other values
import-encoding = Row { $row } has a different text encoding from the rest of the file.
    .technical = row { $row } has a different text encoding from the rest of the file
import-open-quote = Row { $row } opens a quote that is never closed.
    .technical = row { $row } opens a quote that is never closed
import-extra-cells = Row { $row } has more cells than the header. Is a quote missing?
    .technical = row { $row } has more cells than the header; is a quote missing?
import-row-unreadable = Row { $row } cannot be read. It may be too long, or a quote may be left open.
    .technical = row { $row } { $cause }
import-json = The JSON cannot be read at line { $line }, column { $column }.
    .technical = the JSON is not valid: { $cause }
import-entry = Entry number { $entry } cannot be read.
    .technical = entry number { $entry }: { $cause }
import-workbook = The file is not a readable workbook. Save it as xlsx or CSV.
    .technical = the file is not a readable workbook; save it as xlsx or CSV: { $cause }
import-workbook-size = The workbook unpacks to over { $megabytes } MB. Save it as CSV.
    .technical = the workbook unpacks to over { $megabytes } MB: save it as CSV
import-row-size = Row { $row } is longer than { $megabytes } MB.
import-too-many-columns = The file has more than { GROUPED($max) } columns.
import-two-sheets = The sheets { $first } and { $second } both hold items. Choose one.
    .technical = the sheets { $first } and { $second } both hold items: choose one with --sheet, or save each as its own file
import-no-sheet = The workbook has no sheet { $name }. It has { $known }.
import-no-header = Row { $row } cannot be the header: it is empty, or not among the first { $max } non-empty rows.
import-read-sheet = Read the sheet { $name }.
    .technical = Read the sheet { $name }; --sheet chooses another.
import-read-header = Took row { $row } for the header.
    .technical = Took row { $row } for the header; --header-row chooses another.
import-read-encoding = Read the text as { $name }.
    .technical = Read the text as { $name }; --encoding chooses another.
import-ignored = Columns that match no field: { $headers }
import-status = Rows whose { $header } is draft, pending, private, future or trash become drafts.
import-other-kinds = Rows that were skipped because their column “kind” names another kind: { GROUPED($count) }
import-untitled = Row { $row }: no item has the ID { $id }, and a new one needs a title.
    .technical = row { $row }: no item has the id { $id }, and a new one needs a title
import-cause = cause
import-no-rows = The file has no rows of items.
    .technical = the file has no rows of items
import-too-many-rows = The file has more than { GROUPED($max) } rows.
    .technical = the file has more than { $max } rows
import-two-columns = Two columns are named { $header }.
    .technical = two columns are named { $header }
import-no-column = The file has no column { $header }. Choose another below.
    .technical = no column { $header } for the field { $field }. The headers found are { $found }. Choose one with --column { $field }=HEADER

## Errors in an editor's action

error-reason = Give a reason of up to { $max } characters.
error-hidden-meanwhile = Someone hid this item meanwhile, so nothing was changed. Reload the page.
error-put-back-meanwhile = Someone put this item back meanwhile, so nothing was changed. Reload the page.
error-changed-meanwhile = This item was changed meanwhile, so it was not deleted. Reload the page.
error-choose-hours = Select from 1 to { GROUPED($max) } hours.
error-nothing-to-discount = Those hours have no views left to discount.
error-merge-same = An item cannot be merged into itself.
    .technical = an item cannot be merged into itself
error-merge-unpublished = Nothing was merged: { $into } is not published, so readers would lose this item. Publish that one first, or merge it into this one.
    .technical = the item { $into } is not published, so the merge would unpublish this one: publish it first, or merge the other way
error-merged-again = Nothing was undone: that merge was undone already, and { $id } has been merged again since.
error-merged = The item with this ID was merged into { $into }. Change that one, or undo the merge.
    .technical = the item with this id was merged into { $into }: write to that one, or undo the merge
error-not-merged = { $id } is not a merged item.
    .technical = { $id } is not a merged item
error-merge-target-gone = The item that it was merged into has since been deleted, or merged itself. Undo a later merge first.
    .technical = the merge target has been deleted or merged into another item: undo a later merge first
error-merge-discounted = Some of its views were discounted after the merge. Undo that discount first.
    .technical = some of its views were discounted after the merge: undo that discount first
error-no-version = That version is no longer kept.
error-name = A name must be one line of 1 to { $max } characters.
    .technical = name: must be one line of 1 to { $max } characters
error-editor-exists = An editor named { $name } exists already.
    .technical = an editor named { $name } exists already
error-no-editor = There is no editor named { $name }.
    .technical = there is no editor named { $name }
error-last-owner = { $name } is the last owner. Make somebody else an owner first.
    .technical = { $name } is the last owner: make somebody else an owner first
error-role = Your role does not allow this. An owner can change it.
error-no-scope = Choose at least one scope for the key.
error-key-exists = A key named { $name } exists already.
    .technical = a key named { $name } exists already
error-no-key = There is no key named { $name }.
    .technical = there is no key named { $name }
error-link-used = This link has been used or has expired.
error-wrong-password = The name or the password is wrong.
error-throttled = Too many attempts. Wait a few minutes.
error-password-length = A password must have { $min } to { $max } characters.
error-csrf = This form did not come from the dashboard. Reload it and try again.

## Dates and periods

# These are patterns for strftime. `%b` is always an English month, so use `%-m` in other languages.
pattern-date = %-d %b %Y
pattern-month = %b %Y
pattern-year = %Y
pattern-clock = %H:%M
pattern-short-hour = %-d %b %H:%M
pattern-short-day = %-d %b
period-now = The last 60 minutes
period-reading = People on each page at this moment
period-24h = The last 24 hours
period-rising = The last 60 minutes, against the usual
period-all = All time
period-quarter = Q{ $quarter } { $year }

## Enum variants and preset names

kind =
    .article = Article
    .apartment = Apartment
    .popup = Pop-up
kinds =
    .article = Articles
    .apartment = Apartments
    .popup = Pop-ups
window =
    .reading = Reading
    .now = Now
    .hour = Hour
    .day = Day
    .last-24h = 24 hours
    .week = Week
    .month = Month
    .all = All time
    .rising = Rising
outcome =
    .counted = Counted
    .duplicate = Duplicate
    .bot = Bot
    .staff = Staff
    .limited = Limited
    .unknown_item = Unknown item
source =
    .board = Board
    .site = This site
    .search = Search
    .social = Social
    .mail = Mail
    .ai = AI assistants
    .other = Other
    .direct = Direct
state =
    .draft = Draft
    .scheduled = Scheduled
    .hidden = Hidden
    .closed = Closed
    .published = Published
field =
    .id = ID
    .title = Title
    .group = Group
    .tags = Tags
    .aliases = Aliases
    .summary = Summary
    .body = Body
    .image = Image
    .url = Its own page
    .published_at = Publish at
    .draft = Draft
    .hidden = Hidden
    .views = Starting total
    .author = Author
    .address = Address
    .households = Homes
    .completed_on = Completed
    .price = Price
    .opens_on = Opens
    .closes_on = Last day

## Around every page

language-name = English
site-description = What is popular right now.
nav-popular = Popular
nav-skip = Skip to the content
nav-sections = Sections
footer-zone = Hours and days follow { $zone }
dashboard-name = Dashboard
sample-notice = Sample data: the items are invented and most visitors are simulated.
plain-build-notice = This build has no styles or live updates; `make install` builds them in.
kind-label = Kind
every-kind = Everything
every-group = All
group-input = Group: type any, or pick from the { $count } largest
filter-fresh = Published within { $length }
show = Show
failure-not-found = There is nothing here
failure-unavailable = Please try again in a moment
failure-other = That did not work
failure-sign-in = Please sign in
failure-to-popular = See what is popular
failure-to-item = Back to the item
failure-to-dashboard = Back to the dashboard

## Boards

heading =
    .reading = Being read now
    .now = Popular now
    .hour = Popular this hour
    .day = Popular today
    .last-24h = Popular in the last 24 hours
    .week = Popular this week
    .month = Popular this month
    .all = Most viewed ever
    .rising = Rising fast
heading-past = What was popular
heading-days = Most viewed, { $days }
status-live = Live
status-stale = Not live, reconnecting
status-provisional = Late views may still arrive
status-final = Final
board-empty = Nothing here yet.
movement-new = new
movement-same = no change
movement-up = up { $positions }
movement-down = down { $positions }
popular-window = Window
popular-go-back = Go back to
popular-earlier = ← Earlier
popular-later = Later →
popular-top-100 = Top 100
popular-wall = Wall mode
popular-feed = Feed
days-title = Months, quarters, other days and all groups
days-months = Months
days-quarters = Quarters
days-view-is-daily = A view is one reader on one day, so somebody who comes back on another day counts again.
days-view-is-per-window = A view is one reader within { $length }, so somebody who comes back later counts again.
days-view-is-any-visit = Each visit is a view, so somebody who comes back counts again.
subgroups = Most viewed
subgroups-this-week = Most viewed this week
subgroups-more = The Group filter has more.
embed-title = Popular
error-colour = “{ $name }” must be a colour in hex, such as c8371b, not { $value }.

## The front page and lists

front-title = What is popular right now
front-most-viewed = Most viewed today
front-newest = Newest
front-empty = Nothing is published yet
front-empty-advice = Add items in the dashboard, or with
front-full-board = Full board →
front-see-all = See all →
order =
    .newest = Newest
    .views = Most viewed
list-search = Search
list-order = Order
list-found = { GROUPED($count) } found
list-nothing = Nothing matches.
list-live-board = Live board →
list-pages = Pages
list-previous = ← Previous
list-next = Next →
card-views =
    { $count ->
        [one] { GROUPED($count) } view
       *[other] { GROUPED($count) } views
    }
card-views-today =
    { $count ->
        [one] 1 view today
       *[other] { GROUPED($count) } views today
    }
card-homes =
    { $count ->
        [one] { GROUPED($count) } home
       *[other] { GROUPED($count) } homes
    }

## An item's page

# The text before and after the view count. These messages and counter-rank are inserted as unescaped HTML.
counter-before = { "" }
counter-after =
    { $count ->
        [one] { " " }view
       *[other] { " " }views
    }
counter-rank = No. { $rank } today
counter-readers = { GROUPED($count) } reading now
board-readers = { GROUPED($count) } on the site now
your-visit =
    .counted = Your view was counted
    .duplicate = You were counted already
    .bot = Automated visits are not counted
    .staff = Staff visits are not counted
    .limited = Not counted: too many views from your network
detail-popular-in = Popular now in { $group }
detail-more = More →
item-own-page = Open its own page ↗
popup-opens-tomorrow = Opens tomorrow
popup-opens-in = Opens in { $days } days
popup-closes-today = Last day
popup-closes-tomorrow = Closes tomorrow
popup-closes-in = { $days } days left
popup-open = Open now

## Around the dashboard

dashboard-tagline = dashboard
dashboard-to-site = Site
dashboard-signed-out = You are signed out.
copy = Copy
copied = Copied
error-signed-out = You are signed out. Sign in in another tab, then reload this one to send the form again.
error-upload-size = Uploads are limited to { $gigabytes } GB. Use `hotboard import`.

## Signing in

sign-in = Sign in
sign-out = Sign out
sign-in-name = Name
sign-in-password = Password
set-up-title = Set up the first editor
set-up-button = Set up
password-choose = Choose a password
password-save = Save and sign in
password-rule = At least { $length } characters.
password-yours = Your password
password-current = Current password
password-new = New password
password-change = Change password
password-changed = Your password is changed, and your other sign-ins have ended.
password-wrong = The current password is wrong.
error-demo-link = This link no longer signs in.

## Tables and charts

views = Views
visits = Visits
sources = Sources
discounted = Discounted
less-discounted = Less discounted views
dimension =
    .referrer = Referrer
    .utm_source = Campaign source
    .utm_campaign = Campaign
dimensions =
    .referrer = Referrers
    .utm_source = Campaign sources
    .utm_campaign = Campaigns
referrals-other = All others
referrals-none = None known
referrals-show = Show referrers and campaigns
readings-title = Time read
readings-top-items = Time read on the most viewed
readings-top-items-empty = None of the most viewed items had readers. The CSV has every item that had any.
readings-peak = Peak readers
readings-mean = Mean time read
readings-mean-seconds = Mean seconds
error-one-referral = Give exactly one of the parameters referrer, utm_source and utm_campaign.
hour = Hour
today = Today
table-empty = Nothing yet.
chart-imported-views =
    { $count ->
        [one] 1 imported view has a day but no hour, and is not in this chart.
       *[other] { GROUPED($count) } imported views have a day but no hour, and are not in this chart.
    }
table-truncated = There are more rows. The CSV has all of them.
table-board-truncated = There are more rows. The CSV has the first { $count }.
column-source = Source
column-share = Share
column-outcome = Outcome
column-rank = Rank
column-item = Item
column-group = Group
column-id = ID
column-time = Time
column-state = State
column-action = Action
views-by =
    .minute = Views per minute
    .hour = Views by hour
    .day = Views by day

## The overview

overview-title = Overview
overview-reading = Reading now
overview-readers = Readers
overview-attention = Worth a look
overview-day = The day so far
overview-failing-webhooks =
    { $count ->
        [one] A webhook did not accept its last alert.
       *[other] { $count } webhooks did not accept their last alerts.
    } An owner can see why on the Alerts page.
overview-paused-webhooks =
    { $count ->
        [one] A webhook is paused, and is sent no alerts. An owner can resume it
       *[other] { $count } webhooks are paused, and are sent no alerts. An owner can resume them
    } on the Alerts page.
overview-today = Views today
overview-change = { $percent }% on a week ago
overview-last-hour = Last 60 minutes
overview-last-minute = Last full minute
overview-not-counted = Not counted today
overview-unknown-ip = Some visits of the last hour came with no client IP, only those of trusted proxies. They count, but no limit by IP applies to them. Have your proxy send X-Forwarded-For.
overview-limited = { GROUPED($count) } recent visits were limited. That usually means that a proxy or CDN is not trusted yet, so that all readers seem to share its IP address: add it to --trusted-proxies.
overview-review = For review: far above their usual hour
overview-usual = Usual
overview-weekdays = Today against the same weekday
overview-to-report = Report →
overview-top = Top today
overview-rising = Rising
overview-sources = Sources today
overview-outcomes = Visits today

## Reports

report-title = Reports
report-not-counted = Not counted
report-most-viewed = Most viewed
report-by = Most viewed: { $facet }
report-other-items = All other items
report-no-value = None
report-no-subgroup = In no subgroup
picker-period = Period
picker-yesterday = Yesterday
picker-days = { $days } days
picker-year = A year
picker-from = From
picker-to = To
picker-whole-days = Whole days
picker-hour-needs-a-day = These are whole days. To see one hour, choose a single day.
error-no-such-hour = Hour { $hour } does not exist on that day.

## Items and their reports

items-title = Items
items-new = New { $kind }
items-every-state = Any state
items-select = Pick
items-change = With the picked items
items-change-text = Group, tag or reason
items-change-button = Apply
items-changed = The items are changed.
bulk =
    .group = Move to a group
    .tag = Add a tag
    .publish = Publish
    .unpublish = Unpublish
    .hide = Hide from the boards
    .unhide = Put back on the boards
error-choose-items = Pick between 1 and { $max } items.
error-bulk-needs-text = Type the group or the tag.
error-bulk-changed-meanwhile = Nothing was changed. Edited, merged or deleted since the list was shown: { $names }. Check the list, and apply again.
error-bulk-invalid-item = Nothing was changed, because of { $title }: { $cause }
error-bulk-no-effect = Nothing was changed: the picked items are already in that state.
item-open-page = Open page
item-edit = Edit
item-all-time = All time
item-views = Views in this period
item-discounted = Discounted in this period
item-starting-total = with a starting total of { $views }
item-hours-from = Hours are shown from { $time }, here and in the list for discounts.
compare-with = Compare with
compare-full = At most four other items can be compared. Remove one first.
compare-more = More items match: add a word to the search.
discount-title = Discount a rigged spike
discount-advice = Takes the views of the chosen hours out of every board and total. It can be undone.
discount-hours = Hours
discount-reason = Why discount
discount-button = Discount
discount-undo = Undo
hide-title = On the boards
merge-title = Merge
merge-advice = If this and another item are one story, this one's views and history move to the other, and its ID and address count for that one. It can be undone.
merge-into = The ID or address of the item that stays
merge-button = Merge into it
merge-no-target = No item of this kind has the ID or address { $text }.
merge-duplicate = “{ $title }” ({ $id }) seems to be the same page as “{ $target }” ({ $into }).
merge-duplicate-button = Merge them
merge-dismiss = Keep them apart
merge-undo = Undo the merge
merge-duplicates-title = Items that seem to be one page
hide-advice = A hidden item keeps its page and goes on counting.
hide-reason = Why hide
hide-button = Hide
hide-state = Hidden from the boards. { $reason }
hide-undo = Put back on the boards
delete-item = Delete this item
delete-warning = Its page and its views are deleted. This cannot be undone.
delete-merged = These items were merged into it and are deleted too, with their views. To keep one, undo its merge first.
delete-button = Delete for good

## The item form

form-new = New: { $kind }
form-edit = Edit: { $kind }
form-save = Save
form-save-draft = Save draft
form-preview = Preview
form-publish = Publish
form-unpublish = Unpublish
form-upload = Upload a picture
form-previewed = Preview, not yet saved
form-earlier-version = The form holds an earlier version. Save it to restore it.
form-id-taken = Nothing was saved: another item has this ID.
form-deleted = Someone deleted this item meanwhile. Saving again creates it again.
form-published-meanwhile = Nothing was saved: this item was published meanwhile. If you save now, readers will see your changes.
form-scheduled-meanwhile = Nothing was saved: this item was scheduled meanwhile. If you save now, your changes will be published with it.
form-merged = Nothing was saved: this item was merged into { $title } meanwhile. Copy your text there, or undo the merge and save again.
form-open-target = Open that item in a new tab
form-not-confirmed = The server did not confirm this. Your text is still in this form, so you can try again.
form-changed-meanwhile = Nothing was saved or published: someone changed this item meanwhile. The form now holds their changes and yours. Read it, and publish again.
form-invalid = Nothing was saved: see the marked fields.
form-conflict = Nothing was saved: someone else changed the same fields meanwhile. Choose which text to keep, and save again.
hint-id = Part of the address, and fixed once saved.
hint-group = A section or district. Nest them like Seoul > Mapo.
hint-tags = Separated by commas.
hint-aliases = Other IDs and addresses that count for it, separated by commas. Those of a merged item count until the merge is undone.
hint-body = Markdown
hint-image = An address or an upload. Without one, a cover is drawn.
hint-url = If it lives on another site.
hint-published-at = A later time schedules it. Left empty, it is when you publish. ({ $zone })
diff-saved = Saved now
diff-typed = In this form
diff-keep-saved = Keep what is saved now
diff-keep-typed = Replace it with mine, from the form below
versions-title = Versions
versions-no-editor = API, import or feed
versions-restore = Restore…

## Importing in the dashboard

upload-title = Import
upload-file = File
upload-read = Read the file
upload-progress = Progress
upload-failed = The upload failed. Please try again.
upload-choose-file = Choose a file.
upload-first-rows = The first rows
upload-columns = Which column holds what
upload-check = Check
upload-dry-run = Importing would add { GROUPED($added) }, change { GROUPED($changed) } and leave { GROUPED($unchanged) } unchanged.
upload-done = Imported: { GROUPED($added) } added, { GROUPED($changed) } changed, { GROUPED($unchanged) } unchanged.
upload-advice = CSV, TSV, xlsx, JSON, JSON Lines, a feed or a WordPress export, up to 1 GB. You see what it would change before anything does.
upload-choose-columns = Choose the columns that hold the ID and the title.
upload-changed = Something has changed since the last check, so nothing was imported yet. This is what it would do now.
upload-sheet = Sheet
upload-header-row = Header row
upload-encoding = Encoding
upload-guess = Guess
upload-guessed = { $value } (guessed)
upload-further-part = { $field }, next part
upload-corrected = Send a corrected file, and keep these choices
upload-effect = What changes
upload-new = New
upload-bad-rows =
    Rows that cannot be imported: { GROUPED($count) }
    { $problems }
upload-good-rows = Import only the good rows ({ GROUPED($count) })
upload-download = Download the bad rows
upload-skipped = Bad rows that were left out: { GROUPED($count) }.
upload-to-items = Show the items
error-upload-expired = The upload or preview has expired. Please send it again.
views-title = Import past views
views-advice = Tables of addresses or IDs with a count and perhaps a day, as Google Analytics, Plausible and WordPress Popular Posts write them, or a web server's access logs. The items must be here first.
views-files = Files
views-columns = Name the columns
views-column-id = Address or ID
views-column-views = Count
views-column-day = Day
views-past = Past imports
views-done = Imported.
views-past-import = No. { $no }, { $name }. Views: { GROUPED($views) }
views-column = The counts are from the column { $header }.
views-lines = Lines of logs: { GROUPED($lines) }. Unreadable and skipped: { GROUPED($unreadable) }. Bots and staff: { GROUPED($screened) }.
views-found = Views: { GROUPED($views) }. Daily item counts: { GROUPED($days) }. Starting totals: { GROUPED($totals) }. New or changed among those: { GROUPED($changed) }.
views-left-alone = Daily item counts that Hotboard recorded itself, which are not overwritten: { GROUPED($days) }, from { $first } to { $last }.
views-unmatched = Unmatched rows, which name no item or more than one: { GROUPED($rows) }.
views-unmatched-truncated = Only the { GROUPED($count) } with most views are listed. HOTBOARD_LOG=debug makes “hotboard import views --dry-run” log the others.
views-in-file = { $file }: { $cause }
    .technical = { $file }: { $cause }
views-no-field = There is no field { $name }: use id, views, day, kind or hostname.
views-day = { $day } is in the future, or before 1990.
views-not-a-log = No line is in the combined log format, which has the referrer and the user agent.
views-no-import = There is no import { $no }. It may have been undone already.
views-later-import = The later import { $no } depends on this one. Undo that first.
views-later-merge = { $id } has been merged since this import. Undo that first.

## Connecting a site

connect-name = Connect
connect-title = Connect a site
connect-count = Count a page
connect-show-count = Show its count
connect-live-list = A live list
connect-plain-list = The list without JavaScript
connect-origins = Sites that may count visits: { $origins }
connect-latest = Latest visits to this instance
connect-refresh = Refresh
connect-unknown = Unknown ids
connect-most-frequent = Only the { $count } most frequent are kept. The reply to each visit names its outcome.
connect-more-duplicates = Not shown: { GROUPED($count) }. They appear once the pairs above are resolved.
connect-add = Add
connect-no-origins = No other site may count visits yet: start Hotboard with --discover and your site's address.
connect-refused = { $origin } is not in --discover or --allowed-origins
connect-rejections = Refused visits
connect-cause = Cause
connect-no-item = No item has this ID
connect-unpublished = The item is a draft, or scheduled
connect-window = Period
connect-rows = Rows
connect-pictures = Pictures
connect-exclude = Leave out the page itself
connect-staff = Your own visits
connect-staff-link = Stop counting this browser on { $site }
connect-staff-advice = A site on another domain cannot see that you are signed in here. In each browser, open one of its counted pages once with this at the end of the address.
refusal =
    .outside = No item has this address, and it is not under --discover
    .not-listed = No feed or sitemap lists it, and it is not under --discover
    .route = A route after # cannot be read from the server. Import it
    .missing = The page is missing, or redirects to a list
    .private = The page asks for a sign-in, or the site refuses Hotboard
    .leads-outside = It redirects to an address that is not under --discover
    .noindex = The page says noindex
    .not-a-page = It is not an HTML page with a title
    .query = The page depends on its query string, and no canonical tag includes that query
    .any-address = The site returns this page for any address
    .deleted = Its item was deleted
    .other-kind = The page is an item of another kind
    .failing = The page answers with an error
    .unreachable = The site did not answer
    .too-many = This client sent too many addresses that are not pages
connect-feeds = Feeds, as this instance last read them
connect-feed = Feed
connect-feed-waiting = Being read
connect-feed-read = Entries: { GROUPED($count) }
outcome-explained =
    .counted = Counted
    .duplicate = Duplicate: this reader was counted already
    .bot = Bot: the user agent is an automated client
    .staff = Staff: a signed-in editor or a staff IP address
    .limited = Limited: too many views from one IP address
    .unknown_item = Unknown item: no published item has this id

## Editors and keys

people-title = Access
people-editors = Editors
people-new-editor = New editor's name
people-invite = Invite
people-invited = Invited
people-invitation-expired = Invitation expired
people-sign-ins = Sign-ins: { $count }
role =
    .viewer = Viewer
    .editor = Editor
    .owner = Owner
people-role = Role
people-roles = Viewers read. Editors change items too. Owners also manage people, keys, kinds and settings.
people-set-role = Change role
people-set-role-button = Save the role
people-scopes = What the key may do
scope =
    .count = Count visits
    .read = Read
    .write = Change items and kinds
people-reset = Reset password
people-reset-warning = Their password and sign-ins end now. You get a link to pass on to them.
people-reset-button = Reset it now
people-remove = Remove
people-remove-warning = They are signed out, and cannot sign in again.
people-remove-button = Remove for good
people-not-yourself = Only another owner can reset, remove or change the role of your account.
people-keys = API keys
people-new-key = New key's name
people-create-key = Create key
people-revoke = Revoke
people-revoke-warning = Requests with this key will be rejected. This cannot be undone.
people-revoke-button = Revoke for good
people-copy-now = { $name }: Copy this now. It cannot be shown later.

## The audit log

changes-title = Log
changes-search = Item, editor or reason
changes-table = Who changed what
changes-when = When
changes-who = Who
changes-did = Did
changes-what = What
changes-detail = Detail
changes-older = Older →
action =
    .created = created
    .edited = edited
    .published = published
    .unpublished = unpublished
    .deleted = deleted
    .hid = hid
    .unhid = unhid
    .merged = merged
    .unmerged = undid the merge of
    .imported = imported
    .discounted = discounted
    .restored = restored
    .invited = invited
    .removed = removed
    .revoked = revoked
    .recovered = restored the backup

## Kinds and their fields

kinds-title = Kinds
kinds-advice = Each kind has its own lists, pages, form, import and boards. Only the name is needed, such as recipe.
kinds-name = New kind's name
kinds-label = Label
kinds-plural = Plural label
kinds-path = Path
kinds-add = Add the kind
kinds-rename = Change labels or path
kinds-rename-warning = With a new path, links to the old one stop working.
kinds-remove = Remove this kind
kinds-remove-warning = Its items and their views are deleted too.
kinds-new-field = New field
kinds-type = Type
kinds-unit = Unit
kinds-add-field = Add the field
kinds-remove-field = Remove this field
kinds-confirm = Remove it, data and all
kinds-exists = The kind { $name } exists already.
kinds-field-exists = The field { $name } exists already. To change its label or unit, open it in the list.
kinds-bad-name = { $name } cannot be a name. Use up to 32 of a–z, digits, - and _, starting with a letter. The label can be in any language.
field-type =
    .text = Text
    .number = Number
    .date = Date
    .link = Link
    .facet = Facet (filters boards)
error-no-field = The kind { $kind } has no field { $name }.
    .technical = the kind { $kind } has no field { $name }
error-name-reserved = The name { $name } is taken. Choose another.
    .technical = the name { $name } is taken: choose another
error-path = { $path } cannot be a path. Write one word of a–z, digits and -, such as /recipes.
    .technical = path: { $path } is not one word of a-z, digits and -, such as /recipes
error-path-taken = The path { $path } is taken. Choose another.
    .technical = path: { $path } is taken, so choose another
error-label = A label or a unit must be one line of up to { $max } characters.
    .technical = { $what }: must be one line of up to { $max } characters
error-unit = Only a number has a unit, and { $name } is not one.
    .technical = unit: only a field of type number can have a unit, and { $name } has another type
error-field-type = The field { $name } exists with another type. Remove it first.
    .technical = the field { $name } exists with another type: remove it first
error-too-many-kinds = A site has at most { $max } kinds.
    .technical = a site has at most { $max } kinds
error-too-many-fields = A kind has at most { $max } fields of its own.
    .technical = a kind has at most { $max } fields of its own
error-preset = { $name } is built in and cannot be removed.
    .technical = { $name } is built in and cannot be removed
error-holds-data = Nothing was removed yet. Items that would lose data with { $name }: { GROUPED($count) }. This cannot be undone.
    .technical = { $name } holds the data of { $count } items: confirm to remove it permanently

## Settings

settings-title = Settings
settings-site = The site
settings-name = The site's name
settings-logo = Logo
settings-no-logo = Remove the logo
settings-accent = Accent colour
settings-language = Default language
settings-public = What the public may read (visits always count)
public =
    .site = The whole site
    .boards = Only boards and counts
    .ranks = Only boards, without numbers
    .none = Nothing
settings-fixed = This is set by { $flag }.
settings-saved = Saved.
error-settings-changed = Nothing was saved: someone changed the settings meanwhile. The form now shows theirs.
settings-zone = Time zone
settings-zone-coming = From { $day }, hours and days follow { $zone }.
settings-zone-change = Change the time zone
settings-zone-warning = It changes at the next midnight, or at once if nothing has been counted. Past days keep their bounds, and one day in between is longer or shorter.
settings-zone-button = Change it

## Alerts

event =
    .rising = Rising
    .spike = Spike to review
    .leader = New leader
    .daily = Yesterday's top ten
    .test = Test
alert-views =
    { $count ->
        [one] 1 view
       *[other] { GROUPED($count) } views
    }
alert-views-lately = { GROUPED($count) } views in 60 minutes
alert-views-in-an-hour = { GROUPED($count) } views in one hour
alert-from = { $views }, led by { $host }
alerts-no-webhook = There is no such webhook.
    .technical = no such webhook: `hotboard webhook list` shows their numbers
alerts-twice = Webhook { $name } already gets some of these events for the same items.
alerts-too-many = A site can have { $max } webhooks.
alerts-choose-events = Choose at least one event.
alerts-bad-url = Write an address of up to { GROUPED($max) } characters that starts with https:// or http://.
alerts-title = Alerts
alerts-webhooks = Webhooks
alerts-webhook = Webhook
alerts-none = None yet. Add one to hear of events in Slack, in Discord or in your own program.
alerts-add-title = New webhook
alerts-url = Address
alerts-hour = Top ten at
alerts-facet = Facet, such as tags:food
alerts-add = Add webhook
alerts-test = Send a test
alerts-secret = Signing secret
alerts-secret-advice = Your own receiver checks each request's signature with this. Slack and Discord do not need it.
alerts-remove = Remove webhook
alerts-remove-warning = Its pending alerts are not sent.
alerts-deliveries = Latest deliveries
alerts-events = Latest events
alerts-event = Event
alerts-reply = Answer
alerts-attempts = Tries
alerts-no-answer = No answer
alerts-resume = Resume
alerts-paused-not-found = Paused: the receiver answered 404, so the webhook was probably deleted there.
    .technical = paused: the receiver answered 404
alerts-paused-copy = Paused: this site is a restored copy, and the original may still send to this webhook.
    .technical = paused: this site is a restored copy
alerts-not-paused = Webhook { $name } is not paused.
alerts-test-paused = Webhook { $name } is paused. Resume it before a test.
    .technical = webhook { $name } is paused: `hotboard webhook list` shows why, and `hotboard webhook resume` resumes it
alerts-unmatched = No item matches { $filter }, so this webhook gets no alerts. Check the spelling and the case.
alerts-test-unmatched = The receiver accepted the test, but no item matches { $filter }, so this webhook gets no alerts.
delivery =
    .waiting = Waiting
    .delivered = Delivered
    .failed = Failed
    .withheld = Withheld
