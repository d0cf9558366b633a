### 한국어

## The language

digit-separator = ,
decimal-mark = { "." }
untranslated = { $text }

## Errors in an address

error-no-page = 이 주소에는 페이지가 없습니다.
error-no-item = 없거나 아직 게시되지 않은 항목입니다.
error-parameter = 주소가 올바르지 않습니다. “{ $name }”에는 { $value } 값을 쓸 수 없습니다.
error-parameter-missing = 주소에 “{ $name }” 값이 빠져 있습니다.
error-parameter-repeated = 올바르지 않은 주소입니다. “{ $name }” 값이 두 번 이상 들어 있습니다.
error-limit = 순위는 1개부터 { $most }개까지 볼 수 있습니다.
error-kind = 이 사이트에는 { $name } 종류가 없습니다.
error-facet = { $text }은(는) 필터가 아닙니다. tags:food처럼 쓰세요.
error-facet-value = “{ $name }”에 그런 값은 있을 수 없습니다.
error-no-facet = { $name }(으)로는 필터링할 수 없습니다.
error-too-many-facets = 필터는 한 번에 { $most }개까지 쓸 수 있습니다.
error-published-within = 발행 기간은 48h나 7d처럼, { $days }d까지 쓰세요.
error-search-length = 검색어는 { $most }자까지 넣을 수 있습니다.
error-time = { $text }: 날짜나 시각이 아닙니다. 2027-01-31이나 2027-01-31T09:00처럼 써 주세요.
error-future = 아직 오지 않은 시각입니다. 더 이른 때를 골라 주세요.
error-in-parameter = { $cause }
error-ends-first = 마지막 날이 첫날보다 앞섭니다.
error-period-length = 기간은 { GROUPED($days) }일까지 고를 수 있습니다.
error-window-and-days = 구간과 날짜 범위 중 하나만 고르세요.
error-exclude = 항목은 { $most }개까지 뺄 수 있습니다.
error-row-field = 순위에는 { $name } 필드를 표시할 수 없습니다.
error-zone = { $name }은(는) 시간대가 아닙니다. Asia/Seoul이나 UTC 같은 이름을 쓰세요.
error-no-past = 지난 순위는 시간, 일간, 주간, 월간에서만 볼 수 있습니다.
error-hours-kept = 시간별 기록은 { $days }일 동안만 보관합니다. 하루 전체를 골라 주세요.
error-body-size = 보낸 내용이 너무 크거나 중간에 끊겼습니다.
error-body-late = 보낸 내용이 제때 도착하지 않았습니다. 다시 시도해 주세요.
error-unavailable = 사이트가 붐비거나 데이터베이스에 연결할 수 없습니다.
error-internal = 서버에서 문제가 생겼습니다. 원인은 서버 로그에 기록했습니다.
error-private = 공개되지 않은 페이지입니다.

## Errors in a field

flaw-required = 꼭 입력해야 합니다.
flaw-nul = 저장할 수 없는 문자(NUL)가 들어 있습니다.
flaw-length = { GROUPED($most) }자를 넘을 수 없습니다.
flaw-id-control = ID에는 줄 바꿈이나 제어 문자를 쓸 수 없습니다.
flaw-id-dots = ID를 점만으로 만들 수는 없습니다.
flaw-link = { $text }: https://나 http://로 시작하는 주소가 아닙니다.
flaw-count = { $text }: 15자리 이하의 0 이상 정수가 아닙니다.
flaw-number = { $text }은(는) 15자리 이하의 숫자가 아닙니다.
flaw-decimal-mark = { $text }은(는) 두 가지로 읽힙니다. { $whole } 또는 { $decimal }(으)로 쓰세요.
flaw-tags = { $most }개를 넘습니다.
flaw-flag = { $text }: ‘예’나 ‘아니요’가 아닙니다.
flaw-date = { $text }: 날짜가 아닙니다. 2026-11-03처럼 써 주세요.
flaw-date-order = { $text }: 여러 날짜로 읽힐 수 있습니다. 2026-11-03처럼 써 주세요.
flaw-closes-first = 종료일이 시작일보다 빠릅니다.
flaw-picture-size = 사진이 { $megabytes }MB를 넘습니다.
flaw-picture-pixels = 사진이 { $megapixels }메가픽셀을 넘습니다. 더 작게 저장해 주세요.
flaw-picture-damaged = 사진이 손상되었거나 중간에 끊겼습니다.
flaw-picture-type = PNG, JPEG, GIF, WebP, AVIF 파일이 아닙니다.

## Errors in a file

import-refused =
    아무것도 가져오지 않았습니다.
    { $problems }
import-cell = { $row }행 { $header } 열: { $flaw }
import-header = { $column }번째 머리글: { $flaw }
import-error-value = 오류 값 { $error }이(가) 들어 있습니다. 고치거나 비워 주세요.
import-uncalculated = 결과가 저장되지 않은 수식입니다. 스프레드시트에서 다시 계산한 뒤 저장해 주세요.
import-rounded = { $text }: 스프레드시트에서 자릿수가 잘린 숫자입니다. 열을 텍스트 서식으로 바꾸고 다시 입력하세요.
import-stray-quote = { $row }행의 닫는 따옴표 뒤에 글자가 있습니다. 셀 전체를 따옴표로 감싸고 안쪽 따옴표는 두 번 쓰세요.
import-lone-backslash = 따옴표 앞에 역슬래시를 쓰는 파일인데 { $row }행에 역슬래시가 홀로 있습니다. 두 번 쓰세요.
import-old-workbook = 예전 .xls 파일이거나 암호가 걸린 통합 문서입니다. 암호 없이 xlsx 또는 CSV로 저장하세요.
import-nested = 단일 값이 아니라 목록이나 객체입니다.
import-repeated-id = { $row }행: ID { $id }이(가) { $first }행에도 다른 값으로 들어 있습니다.
import-encoding = { $row }행에 다른 문자 인코딩이 섞여 있습니다.
import-open-quote = { $row }행에서 연 따옴표가 닫히지 않았습니다.
import-extra-cells = { $row }행의 칸이 머리글보다 많습니다. 따옴표가 빠졌는지 확인해 주세요.
import-row-unreadable = { $row }행을 읽을 수 없습니다. 너무 길거나 따옴표가 닫히지 않았을 수 있습니다.
import-json = JSON의 { $line }행 { $column }열을 읽을 수 없습니다.
import-entry = { $entry }번째 글을 읽을 수 없습니다.
import-workbook = 읽을 수 없는 통합 문서입니다. xlsx나 CSV로 저장해 주세요.
import-workbook-size = 통합 문서의 압축을 풀면 { $megabytes }MB를 넘습니다. CSV로 저장해 주세요.
import-row-size = { $row }행이 { $megabytes }MB를 넘습니다.
import-too-many-columns = 파일의 열이 { GROUPED($most) }개를 넘습니다.
import-two-sheets = { $first }, { $second } 시트에 모두 항목이 있습니다. 하나를 고르세요.
import-no-sheet = 통합 문서에 { $name } 시트가 없습니다. 있는 시트: { $known }
import-no-header = { $row }행이 비어 있거나, 내용이 있는 처음 { $most }개 행에 들지 않습니다.
import-read-sheet = { $name } 시트를 읽었습니다.
import-read-header = { $row }행을 머리글로 보았습니다.
import-read-encoding = { $name } 인코딩으로 읽었습니다.
import-ignored = 어느 필드에도 맞지 않는 열: { $headers }
import-status = { $header } 값이 draft, pending, private, future, trash인 행은 초안이 됩니다.
import-other-kinds = “kind” 열이 다른 종류를 가리켜 건너뛴 행: { GROUPED($count) }
import-untitled = { $row }행: ID가 { $id }인 항목이 없으며, 새 항목에는 제목이 필요합니다.
import-cause = 원인
import-no-rows = 파일에 항목이 없습니다.
import-too-many-rows = 파일이 { GROUPED($most) }행을 넘습니다.
import-two-columns = 이름이 { $header }인 열이 두 개입니다.
import-no-column = 파일에 { $header } 열이 없습니다. 아래에서 다른 열을 골라 주세요.

## Errors in an editor's action

error-reason = 사유를 { $most }자 이내로 적어 주세요.
error-hidden-meanwhile = 그사이 누군가 이 항목을 숨겨서 아무것도 바꾸지 않았습니다. 다시 확인해 주세요.
error-put-back-meanwhile = 그사이 누군가 이 항목을 순위에 다시 올려서 아무것도 바꾸지 않았습니다. 다시 확인해 주세요.
error-changed-meanwhile = 그사이 이 항목이 바뀌어서 삭제하지 않았습니다. 다시 확인해 주세요.
error-choose-hours = 시간을 1개부터 { GROUPED($most) }개까지 골라 주세요.
error-nothing-to-discount = 고른 시간에는 더 차감할 조회가 없습니다.
error-merge-same = 항목을 자기 자신과 합칠 수 없습니다.
error-merged = 이 ID의 항목은 { $into } 항목에 합쳐졌습니다. 그 항목을 고치거나 합치기를 취소하세요.
error-not-merged = { $id } 항목은 합쳐진 항목이 아닙니다.
error-merge-target-gone = 합친 대상 항목이 그 뒤에 삭제되었거나 다시 합쳐졌습니다. 나중에 한 합치기부터 취소하세요.
error-merge-discounted = 합친 뒤에 차감한 조회수가 있습니다. 그 차감부터 취소하세요.
error-no-version = 더 이상 보관하지 않는 버전입니다.
error-name = 이름은 한 줄, 1자부터 { $most }자까지입니다.
error-editor-exists = 이름이 { $name }인 편집자가 이미 있습니다.
error-no-editor = 이름이 { $name }인 편집자가 없습니다.
error-last-owner = { $name } 님은 마지막 소유자입니다. 먼저 다른 사람을 소유자로 지정하세요.
error-role = 현재 역할로는 할 수 없는 작업입니다. 소유자가 역할을 바꿀 수 있습니다.
error-no-scope = 키의 권한을 하나 이상 고르세요.
error-key-exists = 이름이 { $name }인 키가 이미 있습니다.
error-no-key = 이름이 { $name }인 키가 없습니다.
error-link-used = 이미 사용했거나 만료된 링크입니다.
error-wrong-password = 이름 또는 비밀번호가 틀렸습니다.
error-throttled = 시도가 너무 많습니다. 잠시 후 다시 해 주세요.
error-password-length = 비밀번호는 { $least }자부터 { $most }자까지입니다.
error-forged = 데스크에서 보낸 양식이 아닙니다. 새로 고친 뒤 다시 시도해 주세요.

## Dates and periods

pattern-date = %Y년 %-m월 %-d일
pattern-month = %Y년 %-m월
pattern-year = %Y년
pattern-clock = %H:%M
pattern-short-hour = %-m/%-d %H:%M
pattern-short-day = %-m월 %-d일
period-now = 최근 60분
period-reading = 지금 각 페이지를 보는 사람 수
period-24h = 최근 24시간
period-rising = 평소 대비 최근 60분
period-all = 전체 기간
period-quarter = { $year }년 { $quarter }분기

## Names of things

kind =
    .article = 기사
    .apartment = 아파트
    .popup = 팝업
kinds =
    .article = 기사
    .apartment = 아파트
    .popup = 팝업
window =
    .reading = 보는 중
    .now = 지금
    .hour = 시간
    .day = 일간
    .last-24h = 24시간
    .week = 주간
    .month = 월간
    .all = 역대
    .rising = 급상승
outcome =
    .counted = 집계됨
    .duplicate = 중복
    .bot = 봇
    .staff = 내부
    .limited = 제한됨
    .unknown_item = 없는 항목
source =
    .board = 순위표
    .site = 사이트 내부
    .search = 검색
    .social = 소셜
    .mail = 메일
    .ai = AI 도우미
    .other = 기타
    .direct = 직접 방문
state =
    .draft = 초안
    .scheduled = 예약됨
    .hidden = 숨김
    .closed = 종료됨
    .published = 게시됨
field =
    .id = ID
    .title = 제목
    .group = 분류
    .tags = 태그
    .aliases = 별칭
    .summary = 요약
    .body = 본문
    .image = 사진
    .url = 원문 주소
    .published_at = 게시 시각
    .draft = 초안
    .hidden = 숨김
    .views = 시작 조회수
    .author = 글쓴이
    .address = 주소
    .households = 세대수
    .completed_on = 준공일
    .price = 가격
    .opens_on = 시작일
    .closes_on = 종료일

## Around every page

language-name = 한국어
site-description = 지금 가장 많이 보는 것들.
nav-popular = 인기
nav-skip = 본문으로 건너뛰기
nav-sections = 메뉴
footer-zone = 시간대: { $zone }
desk-name = 편집 데스크
sample-notice = 예시 데이터입니다. 모든 항목은 지어낸 것이고 방문자는 대부분 가상입니다.
plain-build-notice = 이 빌드에는 스타일과 실시간 갱신이 없습니다. `make install`로 빌드하세요.
kind-label = 종류
every-kind = 전체
every-group = 전체
filter-fresh = { $length } 이내 발행
show = 보기
failure-not-found = 페이지를 찾을 수 없습니다
failure-unavailable = 잠시 후 다시 시도해 주세요
failure-other = 요청을 처리하지 못했습니다
failure-sign-in = 로그인이 필요합니다
failure-to-popular = 인기 순위 보기
failure-to-item = 항목으로 돌아가기
failure-to-desk = 데스크로 돌아가기

## Boards

heading =
    .reading = 실시간 인기
    .now = 지금 인기
    .hour = 이 시간 인기
    .day = 오늘의 인기
    .last-24h = 최근 24시간 인기
    .week = 주간 인기
    .month = 월간 인기
    .all = 역대 인기
    .rising = 급상승
heading-past = 지난 인기 순위
heading-days = { $days } 조회 순위
status-live = 실시간
status-stale = 연결 끊김, 다시 연결 중
status-provisional = 늦은 조회가 더해질 수 있음
status-final = 확정
board-empty = 아직 순위가 없습니다.
movement-new = 신규
movement-same = 변동 없음
movement-up = 상승 { $places }
movement-down = 하락 { $places }
popular-window = 기간
popular-go-back = 지난 순위
popular-earlier = ← 이전
popular-later = 다음 →
popular-top-100 = 100위까지
popular-wall = 전광판
popular-feed = 피드
days-title = 월별·분기별·기간 지정, 전체 분류
days-months = 월
days-quarters = 분기
days-view-is-daily = 조회수는 하루에 한 사람당 한 번입니다. 다른 날 다시 오면 또 집계됩니다.
days-view-is-per-window = 조회수는 { $length }마다 한 사람당 한 번입니다. 그 뒤에 다시 오면 또 집계됩니다.
days-view-is-any-visit = 방문할 때마다 조회수가 올라갑니다. 다시 오면 또 집계됩니다.
subgroups = 많이 본 순
subgroups-this-week = 이번 주 많이 본 순
embed-title = 인기 순위
error-colour = “{ $name }”에는 c8371b 같은 16진수 색을 넣어 주세요.

## The front page and lists

front-title = 지금 인기 있는 것들
front-most-viewed = 오늘 가장 많이 본
front-newest = 최신
front-empty = 아직 게시된 항목이 없습니다
front-empty-advice = 편집 데스크나 다음 명령으로 항목을 추가하세요:
front-full-board = 전체 순위 →
front-see-all = 전체 보기 →
order =
    .newest = 최신순
    .views = 조회순
list-search = 검색
list-order = 정렬
list-found = { GROUPED($count) }건
list-nothing = 찾는 항목이 없습니다.
list-live-board = 실시간 순위 →
list-pages = 페이지
list-previous = ← 이전
list-next = 다음 →
card-views = 조회 { GROUPED($count) }
card-views-today = 오늘 조회 { GROUPED($count) }회
card-homes = { GROUPED($count) }세대

## An item's page

counter-before = 조회{ " " }
counter-after = { "" }
counter-rank = 오늘 { $rank }위
counter-readers = { GROUPED($count) }명이 보는 중
board-readers = 지금 { GROUPED($count) }명 접속 중
your-visit =
    .counted = 조회수에 반영되었습니다
    .duplicate = 이미 반영된 조회입니다
    .bot = 자동화된 방문은 집계하지 않습니다
    .staff = 내부 방문은 집계하지 않습니다
    .limited = 같은 네트워크의 조회가 많아 집계하지 않았습니다
detail-popular-in = 지금 { $group } 인기
detail-more = 더 보기 →
item-own-page = 원문 보기 ↗
popup-opens-tomorrow = 내일 오픈
popup-opens-in = { $days }일 뒤 오픈
popup-closes-today = 오늘 마지막
popup-closes-tomorrow = 내일 종료
popup-closes-in = { $days }일 남음
popup-open = 운영 중

## Around the desk

desk-tagline = 데스크
desk-to-site = 사이트
desk-signed-out = 로그아웃되었습니다.
copy = 복사
copied = 복사됨
error-signed-out = 로그아웃되었습니다. 다른 탭에서 로그인한 뒤 이 탭을 새로 고치면 양식이 다시 전송됩니다.
error-upload-size = 업로드는 { $gigabytes }GB까지입니다. `hotboard import`를 쓰세요.

## Signing in

sign-in = 로그인
sign-out = 로그아웃
sign-in-name = 이름
sign-in-password = 비밀번호
set-up-title = 첫 편집자 만들기
set-up-button = 만들기
password-choose = 비밀번호 정하기
password-save = 저장하고 로그인
password-rule = { $length }자 이상.
password-yours = 내 비밀번호
password-current = 현재 비밀번호
password-new = 새 비밀번호
password-change = 비밀번호 바꾸기
password-changed = 비밀번호를 바꿨고 다른 곳의 로그인은 끝났습니다.
password-wrong = 현재 비밀번호가 틀렸습니다.
error-demo-link = 이 링크로는 더 이상 로그인할 수 없습니다.

## Tables and charts

views = 조회
visits = 방문
sources = 유입 경로
discounted = 차감된 조회
less-discounted = 차감된 조회 (뺌)
dimension =
    .referrer = 유입 사이트
    .utm_source = 캠페인 소스
    .utm_campaign = 캠페인
dimensions =
    .referrer = 유입 사이트
    .utm_source = 캠페인 소스
    .utm_campaign = 캠페인
referrals-other = 그 밖의 전체
referrals-none = 정보 없음
referrals-show = 유입 사이트와 캠페인 보기
readings-title = 읽은 시간
readings-of-best = 많이 본 항목의 읽은 시간
readings-peak = 최대 동시 접속
readings-mean = 평균 읽은 시간
readings-mean-seconds = 평균(초)
error-one-referral = referrer, utm_source, utm_campaign 가운데 하나만 지정하세요.
hour = 시간
today = 오늘
table-empty = 아직 없습니다.
column-source = 유입 경로
column-share = 비율
column-outcome = 결과
column-rank = 순위
column-item = 항목
column-group = 분류
column-id = ID
column-time = 시각
column-state = 상태
column-action = 작업
views-by =
    .minute = 분당 조회
    .hour = 시간별 조회
    .day = 일별 조회

## The overview

overview-title = 현황
overview-reading = 지금 보는 중
overview-readers = 보는 사람
overview-attention = 살펴볼 것
overview-day = 오늘 하루
overview-failing-webhooks = 웹훅 { $count }개가 마지막 알림을 받지 못했습니다. 소유자는 알림 페이지에서 원인을 볼 수 있습니다.
overview-today = 오늘 조회
overview-change = { $percent }% 지난주 대비
overview-last-hour = 최근 60분
overview-last-minute = 직전 1분
overview-not-counted = 오늘 제외된 방문
overview-limited = 최근 방문 { GROUPED($count) }건이 제한되었습니다. 프록시나 CDN을 아직 신뢰하지 않아 모든 독자가 같은 주소로 보일 때 흔히 생깁니다. --trusted-proxies에 추가하세요.
overview-review = 검토 필요: 평소보다 훨씬 많은 조회
overview-usual = 평소
overview-weekdays = 오늘과 지난 같은 요일
overview-to-report = 보고서 →
overview-top = 오늘의 인기
overview-rising = 급상승
overview-sources = 오늘의 유입 경로
overview-outcomes = 오늘의 방문

## Reports

report-title = 보고서
report-not-counted = 제외된 방문
report-most-viewed = 많이 본 항목
report-by = { $facet }별 조회수
report-other-items = 그 밖의 항목
picker-period = 기간
picker-yesterday = 어제
picker-days = { $days }일
picker-year = 1년
picker-from = 시작일
picker-to = 종료일
picker-whole-days = 하루 전체
picker-hour-needs-a-day = 하루 전체를 기준으로 보여 줍니다. 한 시간만 보려면 하루만 고르세요.
error-no-such-hour = 그날에는 그 시간이 없습니다.

## Items and their reports

items-title = 항목
items-new = 새 { $kind }
items-every-state = 모든 상태
items-tick = 선택
items-change = 선택한 항목을
items-change-text = 그룹, 태그 또는 사유
items-change-button = 적용
items-changed = 항목을 바꿨습니다.
bulk =
    .group = 그룹으로 옮기기
    .tag = 태그 붙이기
    .publish = 게시하기
    .unpublish = 게시 취소하기
    .hide = 순위에서 숨기기
    .unhide = 순위에 되돌리기
error-choose-items = 항목을 1개에서 { $most }개까지 고르세요.
error-bulk-needs-text = 그룹이나 태그를 입력하세요.
error-bulk-changed-meanwhile = 아무것도 바꾸지 않았습니다. 목록을 연 뒤에 { $title } 항목이 수정되었습니다. 목록을 새로 고치세요.
item-open-page = 페이지 열기
item-edit = 수정
item-all-time = 전체 조회
item-views = 이 기간의 조회수
item-discounted = 이 기간에 차감한 조회수
item-starting-total = 시작 조회수 { $views } 포함
item-hours-from = 시간별 조회수와 차감 목록은 { $time }부터 보여 줍니다.
compare-with = 비교할 항목
compare-full = 최대 네 개까지 비교할 수 있습니다.
discount-title = 조작된 조회 차감
discount-advice = 선택한 시간의 조회를 모든 순위와 합계에서 뺍니다. 되돌릴 수 있습니다.
discount-hours = 시간
discount-reason = 차감 사유
discount-button = 차감
discount-undo = 되돌리기
hide-title = 순위 노출
merge-title = 합치기
merge-advice = 다른 항목과 같은 글이라면, 이 항목의 조회수와 기록을 그 항목으로 옮기고 ID와 주소도 그 항목으로 집계합니다. 취소할 수 있습니다.
merge-into = 남길 항목의 ID 또는 주소
merge-button = 그 항목에 합치기
merge-twins = “{ $title }”({ $id })와(과) “{ $target }”({ $into })은(는) 같은 페이지로 보입니다.
merge-twins-button = 둘을 합치기
merge-dismiss = 따로 두기
merge-undo = 합치기 취소
merge-waiting = 같은 페이지로 보이는 항목
hide-advice = 숨겨도 페이지는 그대로 있고 조회도 계속 집계됩니다.
hide-reason = 숨김 사유
hide-button = 숨기기
hide-state = 순위에서 숨겨져 있습니다. { $reason }
hide-undo = 순위에 다시 표시
delete-item = 항목 삭제
delete-warning = 페이지와 조회수가 사라지며 되돌릴 수 없습니다.
delete-button = 영구 삭제

## The item form

form-new = 새 항목: { $kind }
form-edit = 수정: { $kind }
form-save = 저장
form-save-draft = 초안 저장
form-preview = 미리 보기
form-publish = 게시
form-unpublish = 게시 취소
form-upload = 사진 올리기
form-previewed = 미리 보기 (저장 전)
form-earlier-version = 양식에 이전 버전을 불러왔습니다. 저장하면 복원됩니다.
form-id-taken = 저장하지 않았습니다. 다른 항목이 이미 이 ID를 쓰고 있습니다.
form-deleted = 그사이 누군가 이 항목을 삭제했습니다. 다시 저장하면 새로 만듭니다.
form-published-meanwhile = 저장하지 않았습니다. 그사이 이 항목이 게시되어, 지금 저장하면 독자에게 바로 보입니다.
form-changed-meanwhile = 저장하거나 게시하지 않았습니다. 그사이 다른 사람이 이 항목을 수정했습니다. 양식에 두 사람의 수정을 합쳐 두었으니 확인한 뒤 다시 게시하세요.
form-flawed = 저장하지 않았습니다. 표시된 항목을 확인하세요.
form-clash = 저장하지 않았습니다. 그사이 다른 사람이 같은 항목을 수정했습니다. 남길 내용을 고른 뒤 다시 저장하세요.
hint-id = 주소에 쓰이며 저장한 뒤에는 바꿀 수 없습니다.
hint-group = 섹션이나 지역. 서울 > 마포구처럼 단계를 나눕니다.
hint-tags = 쉼표로 구분합니다.
hint-aliases = 이 항목으로 집계할 다른 ID와 주소를 쉼표로 구분해 적습니다.
hint-body = 마크다운
hint-image = 주소를 넣거나 올리세요. 없으면 표지를 그려 줍니다.
hint-url = 다른 사이트에 있는 경우.
hint-published-at = 나중 시각을 넣으면 예약됩니다. 비워 두면 게시하는 시각이 됩니다. ({ $zone })
diff-saved = 현재 저장된 내용
diff-typed = 이 양식의 내용
diff-keep-saved = 현재 저장된 내용 남기기
diff-keep-typed = 아래 양식의 내 내용으로 바꾸기
versions-title = 버전
versions-no-editor = API, 가져오기 또는 피드
versions-restore = 복원…

## Importing at the desk

upload-title = 가져오기
upload-file = 파일
upload-read = 파일 읽기
upload-progress = 진행 상황
upload-failed = 업로드하지 못했습니다. 다시 시도해 주세요.
upload-choose-file = 파일을 선택하세요.
upload-first-rows = 처음 몇 줄
upload-columns = 열 연결
upload-check = 검사
upload-forecast = 가져오면 { GROUPED($added) }건 추가, { GROUPED($changed) }건 변경, { GROUPED($unchanged) }건 그대로입니다.
upload-done = 가져왔습니다: { GROUPED($added) }건 추가, { GROUPED($changed) }건 변경, { GROUPED($unchanged) }건 그대로.
upload-advice = CSV, TSV, xlsx, JSON, JSON Lines, 피드, WordPress 내보내기 파일을 1GB까지 올릴 수 있습니다. 무엇이 바뀌는지 먼저 보여 드립니다.
upload-choose-columns = ID와 제목이 든 열을 고르세요.
upload-changed = 마지막 확인 뒤에 달라진 것이 있어 아직 가져오지 않았습니다. 지금 가져오면 아래와 같습니다.
upload-sheet = 시트
upload-header-row = 머리글 행
upload-encoding = 인코딩
upload-guess = 자동
upload-guessed = { $value } (자동)
upload-further-part = { $field } 이어 붙이기
upload-corrected = 선택은 그대로 두고 고친 파일 올리기
upload-effect = 바뀌는 내용
upload-new = 새 항목
upload-bad-rows =
    가져올 수 없는 행: { GROUPED($count) }개
    { $problems }
upload-good-rows = 문제없는 행만 가져오기({ GROUPED($count) }개)
upload-download = 문제 있는 행 내려받기
upload-skipped = 문제가 있어 뺀 행: { GROUPED($count) }개.
upload-to-items = 항목 보기
error-stash-gone = 보낸 내용의 보관 기간이 끝났습니다. 다시 보내 주세요.
views-title = 과거 조회수 가져오기
views-advice = Google 애널리틱스, Plausible, WordPress Popular Posts가 내보낸 표(주소 또는 ID, 조회수, 날짜는 선택)나 웹 서버의 접속 로그를 가져옵니다. 항목이 먼저 있어야 합니다.
views-files = 파일
views-columns = 열 직접 지정
views-column-id = 주소 또는 ID
views-column-views = 조회수
views-column-day = 날짜
views-past = 지난 가져오기
views-done = 가져왔습니다.
views-past-import = { $no }번, { $name }. 조회수 { GROUPED($views) }회
views-column = 조회수는 { $header } 열에서 읽었습니다.
views-lines = 로그 { GROUPED($lines) }줄 가운데 읽을 수 없어 건너뛴 줄은 { GROUPED($unreadable) }줄, 봇과 직원은 { GROUPED($screened) }줄입니다.
views-found = 조회수 { GROUPED($views) }회, 항목별 날짜 { GROUPED($days) }건, 시작 조회수 { GROUPED($totals) }건입니다. 그중 새롭거나 바뀐 것은 { GROUPED($changed) }건입니다.
views-left-alone = Hotboard가 직접 집계한 항목별 날짜 { GROUPED($days) }건({ $first }~{ $last })은 그대로 둡니다.
views-unmatched = 맞는 항목이 없거나 둘 이상인 행은 { GROUPED($rows) }개입니다.
views-in-file = { $file }: { $cause }
views-no-field = { $name } 필드는 없습니다. id, views, day, kind, hostname 가운데 하나를 쓰세요.
views-day = { $day }은(는) 미래이거나 1990년 이전입니다.
views-not-a-log = 리퍼러와 사용자 에이전트가 담긴 combined 로그 형식의 줄이 하나도 없습니다.
views-no-import = { $no }번 가져오기가 없습니다. 이미 되돌렸을 수 있습니다.
views-later-import = 나중에 한 { $no }번 가져오기부터 되돌리세요.
views-later-merge = 이 가져오기 뒤에 { $id } 항목이 합쳐졌습니다. 그 합치기부터 취소하세요.

## Connecting a site

connect-name = 연동
connect-title = 사이트 연동
connect-count = 페이지 집계
connect-show-count = 조회수 표시
connect-live-list = 실시간 목록
connect-plain-list = 자바스크립트 없는 목록
connect-origins = 집계가 허용된 사이트: { $origins }
connect-latest = 이 인스턴스의 최근 방문
connect-refresh = 새로 고침
connect-unknown = 알 수 없는 ID
connect-add = 추가
connect-no-origins = 아직 방문을 집계할 수 있는 다른 사이트가 없습니다. --discover와 사이트 주소를 붙여 Hotboard를 시작하세요.
connect-refused = { $origin }: --discover나 --allowed-origins에 없습니다
connect-refusals = 거부된 방문
connect-cause = 원인
connect-no-item = 이 ID의 항목이 없습니다
connect-unpublished = 초안이거나 예약된 항목입니다
connect-window = 기간
connect-rows = 줄 수
connect-pictures = 사진
connect-exclude = 보고 있는 페이지는 빼기
connect-staff = 내 방문
connect-staff-link = { $site }에서 이 브라우저를 집계하지 않기
connect-staff-advice = 도메인이 다른 사이트는 여기 로그인한 사실을 알 수 없습니다. 브라우저마다 한 번, 집계되는 페이지의 주소 끝에 아래를 붙여 여세요.
refusal =
    .outside = 이 주소의 항목이 없고, --discover 범위 밖입니다
    .not-listed = 피드나 사이트맵에 없고, --discover 범위 밖입니다
    .route = # 뒤의 경로는 서버에서 읽을 수 없습니다. 가져오기로 등록하세요
    .missing = 페이지가 없거나 목록으로 넘어갑니다
    .private = 로그인을 요구하거나 사이트가 Hotboard를 거부합니다
    .leads-outside = --discover 범위 밖의 주소로 넘어갑니다
    .noindex = 페이지에 noindex가 있습니다
    .not-a-page = 제목이 있는 HTML 페이지가 아닙니다
    .query = 쿼리에 따라 페이지가 달라지는데 canonical 태그에 그 쿼리가 없습니다
    .any-address = 어떤 주소에도 같은 페이지를 주는 사이트입니다
    .deleted = 삭제된 항목입니다
    .other-kind = 다른 종류의 항목인 페이지입니다
    .failing = 페이지가 오류를 냅니다
    .unreachable = 사이트가 응답하지 않았습니다
    .too-many = 이 클라이언트가 없는 주소를 너무 많이 보냈습니다
connect-feeds = 이 인스턴스가 마지막으로 읽은 피드
connect-feed = 피드
connect-feed-waiting = 읽는 중
connect-feed-read = 글 { GROUPED($count) }건
outcome-explained =
    .counted = 집계됨
    .duplicate = 중복: 이미 집계된 독자
    .bot = 봇: 프로그램의 사용자 에이전트
    .staff = 내부: 로그인한 편집자 또는 내부 주소
    .limited = 제한됨: 한 주소의 조회가 너무 많음
    .unknown_item = 없는 항목: 이 ID로 게시된 항목이 없음

## Editors and keys

people-title = 권한
people-editors = 편집자
people-new-editor = 새 편집자 이름
people-invite = 초대
people-invited = 초대됨
people-invitation-expired = 초대 만료
people-sign-ins = 로그인 수: { $count }
role =
    .viewer = 열람자
    .editor = 편집자
    .owner = 소유자
people-role = 역할
people-roles = 열람자는 읽기만 합니다. 편집자는 항목도 바꿉니다. 소유자는 사람, 키, 종류, 설정까지 관리합니다.
people-set-role = 역할 변경
people-set-role-button = 역할 저장
people-scopes = 키의 권한
scope =
    .count = 방문 집계
    .read = 읽기
    .write = 항목·종류 변경
people-reset = 비밀번호 재설정
people-reset-warning = 비밀번호와 로그인이 바로 끝납니다. 전달할 링크가 만들어집니다.
people-reset-button = 지금 재설정
people-remove = 삭제
people-remove-warning = 로그아웃되며 다시 로그인할 수 없습니다.
people-remove-button = 영구 삭제
people-not-yourself = 본인에게는 다른 편집자만 할 수 있습니다.
people-keys = API 키
people-new-key = 새 키 이름
people-create-key = 키 만들기
people-revoke = 폐기
people-revoke-warning = 이 키를 쓰는 프로그램은 더 이상 동작하지 않으며 되돌릴 수 없습니다.
people-revoke-button = 영구 폐기
people-copy-now = { $name }: 지금 복사하세요. 나중에는 볼 수 없습니다.

## The log

changes-title = 기록
changes-search = 항목, 편집자 또는 사유
changes-table = 변경 내역
changes-when = 시각
changes-who = 누가
changes-did = 작업
changes-what = 대상
changes-detail = 내용
changes-older = 이전 기록 →
action =
    .created = 생성
    .edited = 수정
    .published = 게시
    .unpublished = 게시 취소
    .deleted = 삭제
    .hid = 숨김
    .unhid = 숨김 해제
    .merged = 합침
    .unmerged = 합치기 취소
    .imported = 가져오기
    .discounted = 차감
    .restored = 차감 취소
    .invited = 초대
    .removed = 제거
    .revoked = 폐기
    .recovered = 백업 복원

## 종류와 필드

kinds-title = 종류
kinds-advice = 종류마다 목록, 페이지, 입력 양식, 가져오기, 순위가 생깁니다. recipe 같은 이름만 있으면 됩니다.
kinds-name = 새 종류의 이름
kinds-label = 표시 이름
kinds-plural = 복수형 표시 이름
kinds-path = 경로
kinds-add = 종류 추가
kinds-rename = 표시 이름·경로 변경
kinds-rename-warning = 경로를 바꾸면 이전 경로의 링크는 열리지 않습니다.
kinds-remove = 이 종류 삭제
kinds-remove-warning = 항목과 조회수도 함께 사라집니다.
kinds-new-field = 새 필드
kinds-type = 형식
kinds-unit = 단위
kinds-add-field = 필드 추가
kinds-remove-field = 이 필드 삭제
kinds-confirm = 데이터까지 삭제
kinds-exists = { $name } 종류가 이미 있습니다.
kinds-bad-name = { $name }은(는) 이름으로 쓸 수 없습니다. 영문 소문자로 시작해 a–z, 숫자, _를 32자까지 쓰세요. 표시 이름은 한글도 됩니다.
field-type =
    .text = 글
    .number = 숫자
    .date = 날짜
    .link = 링크
    .facet = 필터 (순위를 좁히는 값)
error-no-field = { $kind } 종류에는 { $name } 필드가 없습니다.
error-name-reserved = { $name }은(는) 이미 쓰이는 이름입니다. 다른 이름을 고르세요.
error-path = { $path }은(는) 경로로 쓸 수 없습니다. /recipes처럼 a–z, 숫자, -로 된 한 단어를 쓰세요.
error-path-taken = { $path }은(는) 이미 쓰이는 경로입니다. 다른 경로를 고르세요.
error-label = 표시 이름과 단위는 { $most }자 이하의 한 줄이어야 합니다.
error-unit = 단위는 숫자에만 붙는데, { $name }은(는) 숫자가 아닙니다.
error-field-type = { $name } 필드가 다른 형식으로 이미 있습니다. 먼저 삭제하세요.
error-too-many-kinds = 종류는 { $most }개까지 만들 수 있습니다.
error-too-many-fields = 필드는 종류마다 { $most }개까지 만들 수 있습니다.
error-preset = { $name }은(는) 기본 제공되어 삭제할 수 없습니다.
error-holds-data = 아직 삭제하지 않았습니다. { $name }을(를) 삭제하면 항목 { GROUPED($count) }개의 데이터가 사라지며 되돌릴 수 없습니다.

## 설정

settings-title = 설정
settings-site = 사이트
settings-name = 사이트 이름
settings-logo = 로고
settings-no-logo = 로고 삭제
settings-accent = 강조 색
settings-language = 기본 언어
settings-public = 방문자에게 공개할 범위 (방문은 항상 집계)
public =
    .site = 사이트 전체
    .boards = 순위와 조회수만
    .ranks = 조회수 없이 순위만
    .none = 비공개
settings-fixed = { $flag } 옵션으로 정해져 있습니다.
settings-saved = 저장했습니다.
error-settings-changed = 저장하지 않았습니다. 그사이 다른 사람이 설정을 바꿨고, 지금 그 내용이 표시되어 있습니다.
settings-zone = 시간대
settings-zone-coming = { $day }부터 { $zone } 기준으로 바뀝니다.
settings-zone-change = 시간대 변경
settings-zone-warning = 다음 자정부터 바뀌며, 집계된 방문이 없으면 바로 바뀝니다. 지난 날짜의 경계는 그대로이고, 바뀌는 날 하루만 길어지거나 짧아집니다.
settings-zone-button = 변경

## Alerts

event =
    .rising = 급상승
    .spike = 검토할 급증
    .leader = 새 1위
    .daily = 어제의 상위 10개
    .test = 테스트
alert-views = 조회 { GROUPED($count) }회
alert-views-lately = 최근 60분 조회 { GROUPED($count) }회
alert-views-in-an-hour = 한 시간 동안 조회 { GROUPED($count) }회
alert-from = { $views }, 주요 유입 { $host }
alerts-no-webhook = 그런 웹훅이 없습니다.
alerts-twice = 웹훅 { $name }에 이미 같은 항목의 같은 알림을 보내고 있습니다.
alerts-too-many = 웹훅은 { $most }개까지 추가할 수 있습니다.
alerts-choose-events = 알림을 하나 이상 고르세요.
alerts-bad-url = https:// 또는 http://로 시작하는 { GROUPED($most) }자 이내의 주소를 입력하세요.
alerts-title = 알림
alerts-webhooks = 웹훅
alerts-webhook = 웹훅
alerts-none = 아직 없습니다. 웹훅을 추가하면 Slack, Discord 또는 직접 만든 프로그램으로 알림을 받습니다.
alerts-add-title = 새 웹훅
alerts-url = 주소
alerts-hour = 상위 10개 발송 시각
alerts-facet = 속성(예: tags:맛집)
alerts-add = 웹훅 추가
alerts-test = 테스트 전송
alerts-secret = 서명 비밀 키
alerts-secret-advice = 직접 만든 수신 프로그램은 이 키로 요청의 서명을 확인합니다. Slack과 Discord에는 필요 없습니다.
alerts-remove = 웹훅 삭제
alerts-remove-warning = 아직 대기 중인 알림은 전송되지 않습니다.
alerts-deliveries = 최근 전송
alerts-events = 최근 알림
alerts-event = 내용
alerts-reply = 응답
alerts-attempts = 시도
alerts-no-answer = 응답 없음
delivery =
    .waiting = 대기 중
    .delivered = 전송됨
    .failed = 실패
    .withheld = 전송 안 함
