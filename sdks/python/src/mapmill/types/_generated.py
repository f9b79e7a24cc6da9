# Generated from the OpenAPI document by `npm run generate:python`. Do not edit.

from typing import Any, Literal, NotRequired, TypedDict

type RunStatus = Literal["pending", "processing", "completed", "failed", "cancelled"]


type RunOutcome = Literal["ok", "partial", "truncated", "empty", "failed", "cancelled"]


class ProxyChoice(TypedDict):
    type: NotRequired[str]
    """
    A proxy plan's name, in any letter case.
    """
    country: NotRequired[str]
    state: NotRequired[str]
    city: NotRequired[str]
    asn: NotRequired[int | str]
    sessionId: NotRequired[str]
    """
    Maps with the same id share an exit IP address.
    """
    ttl: NotRequired[int]
    """
    The session's lifetime, in the unit that the plan's provider uses.
    """


class MapProgress(TypedDict):
    links: int
    """
    Links found so far.
    """
    sitemaps_found: int
    sitemaps_read: int
    bytes: int
    """
    Decoded bytes read so far.
    """
    pages_found: NotRequired[int]
    """
    Pages queued or fetched, once pages are fetched.
    """
    pages_read: NotRequired[int]
    pages_queued: NotRequired[int]
    """
    Pages that were found and not fetched yet.
    """
    pages_per_second: NotRequired[float]
    """
    The rate of page downloads in the last 30 s.
    """
    remaining_ms: NotRequired[int]
    """
    The time that the queued pages need at that rate.
    """
    pages_rendered: NotRequired[int]
    """
    Pages of a crawl rendered in a browser, if any.
    """


class RedirectHop(TypedDict):
    url: str
    status_code: int


type Coverage = Literal["links", "sitemap", "inventory", "feed", "page"]


type TruncatedBy = Literal["limit", "timeout", "sitemaps", "bytes", "error", "depth", "pages"]


class Diagnostic(TypedDict):
    code: Literal[
        "limit_reached",
        "deadline_reached",
        "stopped",
        "site_moved",
        "seed_replaced",
        "robots_failed",
        "robots_disallowed",
        "crawl_delay",
        "page_blocked",
        "page_failed",
        "page_not_found",
        "page_too_large",
        "page_redirected_off_site",
        "browser_used",
        "browser_unavailable",
        "browser_failed",
        "sitemap_not_found",
        "sitemap_failed",
        "sitemap_unrecognized",
        "sitemap_cut_off",
        "sitemap_too_large",
        "sitemap_disallowed",
        "sitemap_guess_failed",
        "too_many_sitemaps",
        "sitemaps_too_deep",
        "entries_invalid",
        "entries_garbled",
        "entries_off_site",
        "entries_undated",
        "queries_removed",
        "spellings_merged",
        "subdomains_seen",
        "coverage_limited",
        "host_replaced",
        "sitemap_relocated",
        "entries_lost",
        "links_undecodable",
        "language_unknown",
        "too_many_pages",
        "too_deep",
        "pages_nofollow",
        "pages_not_fetched",
        "pages_need_browser",
        "pages_not_expanded",
        "seed_without_links",
        "seed_page_slow",
        "sitemap_incomplete",
        "inventory_used",
        "inventory_failed",
        "inventory_incomplete",
        "subdomains_without_sitemap",
        "subdomains_unreachable",
        "pages_duplicate",
        "pages_soft_404",
    ]
    message: str
    url: NotRequired[str]
    count: NotRequired[int]
    hosts: NotRequired[list[str]]
    """
    The hosts that a subdomain diagnostic concerns.
    """
    examples: NotRequired[list[str]]
    """
    Some of the counted URLs.
    """


class SitemapDetail(TypedDict):
    url: str
    parent: str | None
    format: Literal["urlset", "index", "text", "rss", "rdf", "atom"] | None
    status_code: int | None
    entries: int
    bytes: int
    outcome: Literal["read", "partial", "failed", "not_found", "disallowed", "duplicate", "skipped"]


type EmptyReason = Literal[
    "page_blocked",
    "page_error",
    "no_links_on_page",
    "no_sitemap",
    "sitemap_no_entries",
    "search_no_match",
    "filtered_out",
    "robots_disallowed",
    "timeout",
]


class BrokenLink(TypedDict):
    url: str
    found_on: str
    status_code: int
    soft_404: NotRequired[bool]
    redirects_to: NotRequired[str]


class Inlink(TypedDict):
    url: str
    """
    The page that contains the link.
    """
    text: str
    """
    The anchor text, or the code of an hreflang annotation.
    """


class RedirectChain(TypedDict):
    url: str
    targets: list[str]


type HreflangReason = Literal["dead_target", "missing_return_link", "invalid_code"]


class UnreadPage(TypedDict):
    url: str
    detail: str
    """
    Why it could not be read.
    """


class RepeatedEntry(TypedDict):
    url: str
    sitemaps: list[str]


class SitemapViolation(TypedDict):
    sitemap: str
    kind: Literal[
        "no_namespace",
        "relative_url",
        "unescaped_url",
        "bad_lastmod",
        "bad_priority",
        "bad_changefreq",
        "url_too_long",
        "hreflang_error",
    ]
    count: int
    examples: list[str]


class BatchCheck(TypedDict):
    id: str
    monitor_id: str


class MonitorChangedEventData(TypedDict):
    id: str
    monitor_id: str
    status: Literal["processing", "completed", "failed", "cancelled"]
    """
    A check that compared no site is `cancelled` if its runs were cancelled, and otherwise `failed`.
    """
    batch_id: str | None
    """
    Null if it was not admitted, or its runs are deleted.
    """
    scheduled_for: str | None
    """
    Null for a manually started check.
    """
    added: int
    removed: int
    changed: int
    unlisted: int
    unconfirmed: int
    """
    The number of absent links whose removal is not confirmed.
    """
    baselined: int
    """
    The number of links that entered or left the baseline without a change in the feed.
    """
    total: int | None
    """
    Links in the baseline once the check has ended.
    """
    incomplete_sites: int
    failed_sites: int
    error_code: str | None
    """
    The error code of the rejected admission or of a failed site.
    """
    last_error: str | None
    warning: str | None
    """
    The reason why the `changed` entries may be unreliable.
    """
    cursor: str
    """
    The feed cursor at which the check's changes start.
    """
    created_at: str
    completed_at: str | None
    monitor_name: str | None


class FailingSite(TypedDict):
    url: str
    message: str


class RunConfig(TypedDict):
    search: NotRequired[str]
    """
    Keep links whose URL or title contains a search word, ranked by relevance.
    """
    searchMode: NotRequired[Literal["words", "phrase"]]
    """
    `phrase` matches `search` as one substring and keeps document order.
    """
    includeSubdomains: NotRequired[bool]
    """
    Include descendants of the seed's host.
    """
    ignoreQueryParameters: NotRequired[Literal["auto"] | bool]
    """
    `auto` keeps only parameters that identify the page. `true` removes all, `false` none.
    """
    hostAliases: NotRequired[list[str]]
    """
    Other hosts of this site. Their URLs are rewritten to the seed's origin.
    """
    language: NotRequired[str]
    """
    Drop links that the site declares to be in another language.
    """
    limit: NotRequired[int]
    """
    The maximum number of links to return. By default 5000, or the maximum for a crawl.
    """
    timeout: NotRequired[int]
    """
    Overall deadline in ms. By default 60000, or 3600000 for a crawl, whose maximum is higher too.
    """
    requestTimeout: NotRequired[int]
    """
    The timeout of each request in ms.
    """
    maxRequestsPerSecond: NotRequired[float]
    """
    The maximum rate of this map's requests to each host. 0.5 is one in 2 s.
    """
    sitemapMode: NotRequired[Literal["include", "only", "skip"]]
    """
    `include`: sitemaps and page links. `only`: sitemaps. `skip`: page links.
    """
    sitemap: NotRequired[str]
    """
    Map only this sitemap and its children.
    """
    filterByPath: NotRequired[bool]
    """
    Keep only URLs under the seed's path.
    """
    includePaths: NotRequired[list[str]]
    """
    Keep paths that match one of these RE2 expressions.
    """
    excludePaths: NotRequired[list[str]]
    """
    Drop paths that match one of these RE2 expressions.
    """
    modifiedSince: NotRequired[str]
    """
    Drop entries whose `lastmod` is older. A time without an offset is UTC.
    """
    respectRobotsTxt: NotRequired[bool]
    """
    Fetch and return nothing that robots.txt disallows, and honour Crawl-delay. On by default with `followLinks` or `checkPages`, otherwise off.
    """
    browserMode: NotRequired[Literal["auto", "always", "never"]]
    """
    `auto` renders each fetched page that needs JavaScript for its links or content.
    """
    userAgent: NotRequired[str]
    """
    The User-Agent header.
    """
    headers: NotRequired[dict[str, str]]
    """
    Sent only to the seed's host, with or without `www.`. Values are redacted in responses.
    """
    maxSitemaps: NotRequired[int]
    """
    The maximum number of sitemap documents to read.
    """
    maxSitemapBytes: NotRequired[int]
    """
    The maximum number of decoded bytes to read from one document.
    """
    followLinks: NotRequired[Literal["never", "auto", "always"]]
    """
    Follow links, breadth first. `auto` does so only when no sitemap or inventory lists the whole site.
    """
    maxDepth: NotRequired[int]
    """
    The maximum link depth. The seed page's links are at depth 1.
    """
    maxPages: NotRequired[int]
    """
    The maximum number of pages to fetch.
    """
    checkPages: NotRequired[bool]
    """
    Fetch every listed page and report its status and metadata.
    """
    proxy: NotRequired[ProxyChoice]


class WebhookRequest(TypedDict):
    url: str
    """
    Credentials in the URL are sent as Basic authentication.
    """


class TaskAttributes(TypedDict):
    url: str
    search: NotRequired[str]
    """
    A phrase that the URL or its title must contain.
    """
    sitemap: NotRequired[str]
    """
    Map only this sitemap and its children.
    """
    limit: NotRequired[int]
    """
    The maximum number of links to return.
    """
    include_subdomains: NotRequired[bool]
    ignore_sitemap: NotRequired[bool]
    sitemap_only: NotRequired[bool]
    user_agent: NotRequired[str]
    """
    Overrides `user_agent_type`.
    """
    user_agent_type: NotRequired[Literal["chrome", "firefox", "safari", "edge"]]
    proxy_session_id: NotRequired[str]
    """
    Maps with the same id share an exit IP address.
    """
    proxy_ttl: NotRequired[int]
    """
    The session's lifetime, in the unit that the plan's provider uses.
    """


class BulkRequest(TypedDict):
    ids: list[str]


class RunConfigChanges(TypedDict):
    search: NotRequired[str]
    """
    Keep links whose URL or title contains a search word, ranked by relevance.
    """
    searchMode: NotRequired[Literal["words", "phrase"]]
    """
    `phrase` matches `search` as one substring and keeps document order.
    """
    includeSubdomains: NotRequired[bool]
    """
    Include descendants of the seed's host.
    """
    ignoreQueryParameters: NotRequired[Literal["auto"] | bool]
    """
    `auto` keeps only parameters that identify the page. `true` removes all, `false` none.
    """
    hostAliases: NotRequired[list[str]]
    """
    Other hosts of this site. Their URLs are rewritten to the seed's origin.
    """
    language: NotRequired[str]
    """
    Drop links that the site declares to be in another language.
    """
    limit: NotRequired[int]
    """
    The maximum number of links to return. By default 5000, or the maximum for a crawl.
    """
    timeout: NotRequired[int]
    """
    Overall deadline in ms. By default 60000, or 3600000 for a crawl, whose maximum is higher too.
    """
    requestTimeout: NotRequired[int]
    """
    The timeout of each request in ms.
    """
    maxRequestsPerSecond: NotRequired[float]
    """
    The maximum rate of this map's requests to each host. 0.5 is one in 2 s.
    """
    sitemapMode: NotRequired[Literal["include", "only", "skip"]]
    """
    `include`: sitemaps and page links. `only`: sitemaps. `skip`: page links.
    """
    sitemap: NotRequired[str]
    """
    Map only this sitemap and its children.
    """
    filterByPath: NotRequired[bool]
    """
    Keep only URLs under the seed's path.
    """
    includePaths: NotRequired[list[str]]
    """
    Keep paths that match one of these RE2 expressions.
    """
    excludePaths: NotRequired[list[str]]
    """
    Drop paths that match one of these RE2 expressions.
    """
    modifiedSince: NotRequired[str]
    """
    Drop entries whose `lastmod` is older. A time without an offset is UTC.
    """
    respectRobotsTxt: NotRequired[bool]
    """
    Fetch and return nothing that robots.txt disallows, and honour Crawl-delay. On by default with `followLinks` or `checkPages`, otherwise off.
    """
    browserMode: NotRequired[Literal["auto", "always", "never"]]
    """
    `auto` renders each fetched page that needs JavaScript for its links or content.
    """
    userAgent: NotRequired[str]
    """
    The User-Agent header.
    """
    headers: NotRequired[dict[str, str]]
    """
    Sent only to the seed's host, with or without `www.`. Values are redacted in responses.
    """
    maxSitemaps: NotRequired[int]
    """
    The maximum number of sitemap documents to read.
    """
    maxSitemapBytes: NotRequired[int]
    """
    The maximum number of decoded bytes to read from one document.
    """
    followLinks: NotRequired[Literal["never", "auto", "always"]]
    """
    Follow links, breadth first. `auto` does so only when no sitemap or inventory lists the whole site.
    """
    maxDepth: NotRequired[int]
    """
    The maximum link depth. The seed page's links are at depth 1.
    """
    maxPages: NotRequired[int]
    """
    The maximum number of pages to fetch.
    """
    checkPages: NotRequired[bool]
    """
    Fetch every listed page and report its status and metadata.
    """
    proxy: NotRequired[ProxyChoice]


type ExportFormat = Literal["json", "ndjson", "csv", "txt", "sitemap"]


type AuditFormat = Literal["json", "csv", "junit"]


class CreateBatchRequest(TypedDict):
    name: NotRequired[str]
    urls: list[str]
    """
    One run is created for each URL. Invalid items are reported in `rejected`.
    """
    config: NotRequired[RunConfig]
    webhook: NotRequired[WebhookRequest]
    """
    Called once, when every run has ended.
    """


class RetryBatchRequest(TypedDict):
    outcomes: list[RunOutcome]
    """
    Runs with one of these outcomes are retried.
    """
    config: NotRequired[RunConfigChanges]
    """
    Options to override, such as `limit`. The others keep the run's values.
    """


type BatchExportFormat = Literal["csv", "ndjson", "txt"]


class MonitorConfig(TypedDict):
    search: NotRequired[str]
    """
    Keep links whose URL or title contains a search word, ranked by relevance.
    """
    searchMode: NotRequired[Literal["words", "phrase"]]
    """
    `phrase` matches `search` as one substring and keeps document order.
    """
    includeSubdomains: NotRequired[bool]
    """
    Include descendants of the seed's host.
    """
    ignoreQueryParameters: NotRequired[Literal["auto"] | bool]
    """
    `auto` keeps only parameters that identify the page. `true` removes all, `false` none.
    """
    hostAliases: NotRequired[list[str]]
    """
    Other hosts of this site. Their URLs are rewritten to the seed's origin.
    """
    language: NotRequired[str]
    """
    Drop links that the site declares to be in another language.
    """
    limit: NotRequired[int]
    """
    The maximum number of links for each site.
    """
    timeout: NotRequired[int]
    """
    Overall deadline in ms. By default 60000, or 3600000 for a crawl, whose maximum is higher too.
    """
    requestTimeout: NotRequired[int]
    """
    The timeout of each request in ms.
    """
    maxRequestsPerSecond: NotRequired[float]
    """
    The maximum rate of this map's requests to each host. 0.5 is one in 2 s.
    """
    sitemapMode: NotRequired[Literal["include", "only", "skip"]]
    """
    `include`: sitemaps and page links. `only`: sitemaps. `skip`: page links.
    """
    sitemap: NotRequired[str]
    """
    Map only this sitemap and its children.
    """
    filterByPath: NotRequired[bool]
    """
    Keep only URLs under the seed's path.
    """
    includePaths: NotRequired[list[str]]
    """
    Keep paths that match one of these RE2 expressions.
    """
    excludePaths: NotRequired[list[str]]
    """
    Drop paths that match one of these RE2 expressions.
    """
    modifiedSince: NotRequired[str]
    """
    Drop entries whose `lastmod` is older. A time without an offset is UTC.
    """
    respectRobotsTxt: NotRequired[bool]
    """
    Fetch and return nothing that robots.txt disallows, and honour Crawl-delay. On by default with `followLinks` or `checkPages`, otherwise off.
    """
    browserMode: NotRequired[Literal["auto", "always", "never"]]
    """
    `auto` renders each fetched page that needs JavaScript for its links or content.
    """
    userAgent: NotRequired[str]
    """
    The User-Agent header.
    """
    headers: NotRequired[dict[str, str]]
    """
    Sent only to the seed's host, with or without `www.`. Values are redacted in responses.
    """
    maxSitemaps: NotRequired[int]
    """
    The maximum number of sitemap documents to read.
    """
    maxSitemapBytes: NotRequired[int]
    """
    The maximum number of decoded bytes to read from one document.
    """
    followLinks: NotRequired[Literal["never", "auto", "always"]]
    """
    Follow links, breadth first. `auto` does so only when no sitemap or inventory lists the whole site.
    """
    maxDepth: NotRequired[int]
    """
    The maximum link depth. The seed page's links are at depth 1.
    """
    maxPages: NotRequired[int]
    """
    The maximum number of pages to fetch.
    """
    checkPages: NotRequired[bool]
    """
    Fetch every listed page and report its status and metadata.
    """
    proxy: NotRequired[ProxyChoice]


class Schedule(TypedDict):
    cron: str
    """
    Five fields, such as `0 6 * * *`.
    """
    timezone: NotRequired[str]
    """
    Such as `Europe/Berlin`.
    """


class UpdateMonitorRequest(TypedDict):
    name: NotRequired[str | None]
    urls: NotRequired[list[str]]
    config: NotRequired[MonitorConfig]
    schedule: NotRequired[Schedule]
    webhook: NotRequired[WebhookRequest | None]
    paused: NotRequired[bool]
    add_urls: NotRequired[list[str]]
    """
    Sites to add. The other sites are kept.
    """
    remove_urls: NotRequired[list[str]]
    """
    Sites to remove, before `add_urls` is applied.
    """


class FirecrawlLocation(TypedDict):
    country: NotRequired[str | None]
    languages: NotRequired[list[str] | None]


class FirecrawlV1Request(TypedDict):
    url: str
    search: NotRequired[str | None]
    includeSubdomains: NotRequired[bool | None]
    ignoreQueryParameters: NotRequired[bool | None]
    ignoreRobotsTxt: NotRequired[bool | None]
    limit: NotRequired[int | None]
    timeout: NotRequired[float | None]
    """
    In ms from the arrival of the request. Clamped to the server's range.
    """
    filterByPath: NotRequired[bool | None]
    """
    Keep URLs under the seed's path. On by default.
    """
    includePaths: NotRequired[list[str] | None]
    excludePaths: NotRequired[list[str] | None]
    headers: NotRequired[dict[str, str] | None]
    location: NotRequired[FirecrawlLocation | None]
    ignoreSitemap: NotRequired[bool | None]
    sitemapOnly: NotRequired[bool | None]


type Scope = Literal[
    "runs:read", "runs:write", "runs:cancel", "runs:retry", "runs:delete", "keys:manage"
]


class SignInRequest(TypedDict):
    api_key: str


class WebhookState(TypedDict):
    url: str
    """
    Without `runs:write`, the credentials, path and query are hidden.
    """
    status: Literal["waiting", "pending", "delivered", "failed"]
    """
    `waiting` until there is an event, then `pending` until it is delivered or the attempts are exhausted.
    """
    attempts: int
    last_status_code: int | None
    last_error: str | None
    next_attempt_at: str | None
    delivered_at: str | None


class FieldProblem(TypedDict):
    field: str
    message: str


class FailedTask(TypedDict):
    id: str
    credits_used: float
    status: Literal["failed", "cancelled"]
    error: str
    error_code: (
        Literal[
            "INVALID_ATTRIBUTES",
            "INVALID_PROXY_TYPE",
            "SITE_UNREACHABLE",
            "ADDRESS_BLOCKED",
            "PROXY_UNAVAILABLE",
            "BROWSER_UNAVAILABLE",
            "WORKER_LOST",
            "INTERNAL_ERROR",
        ]
        | None
    )


class TaskStillProcessing(TypedDict):
    id: str
    code: Literal["TASK_STILL_PROCESSING"]
    message: str


class RunId(TypedDict):
    id: str
    status: RunStatus


class BulkResult(TypedDict):
    success: Literal[True]
    count: int
    """
    The number of affected runs. Missing runs and runs in another state are skipped.
    """


class Success(TypedDict):
    success: Literal[True]


class ResultsPage(TypedDict):
    results: list[Any]
    page: int
    limit: int
    total: int


class RemovedLink(TypedDict):
    url: str
    source: Literal["sitemap", "inventory", "feed", "page"]
    title: NotRequired[str]
    lastmod: NotRequired[str]
    changefreq: NotRequired[str]
    priority: NotRequired[float]
    lang: NotRequired[str]
    """
    The language that the site declares for the page.
    """
    depth: NotRequired[int]
    """
    With `followLinks`: the link distance from the seed page.
    """
    found_on: NotRequired[str]
    """
    With `followLinks`: the first page that links to it.
    """
    status_code: NotRequired[int]
    """
    With `checkPages`: the status of the first response.
    """
    error: NotRequired[str]
    """
    With `checkPages`: the reason why the request failed.
    """
    redirects_to: NotRequired[str]
    redirect_chain: NotRequired[list[RedirectHop]]
    """
    With `checkPages`: each URL that redirected, starting with this link.
    """
    final_status_code: NotRequired[int]
    """
    With `checkPages`: the status at the end of `redirect_chain`.
    """
    soft_404: NotRequired[bool]
    """
    With `checkPages`: the page does not exist, although its status is not an error.
    """
    blocked: NotRequired[bool]
    """
    With `checkPages`: a firewall, login or bot check hid the page.
    """
    content_type: NotRequired[str]
    description: NotRequired[str]
    canonical: NotRequired[str]
    """
    The canonical URL, if it identifies another page.
    """
    noindex: NotRequired[bool]
    fingerprint: NotRequired[str]
    """
    A hash of the page's main text.
    """
    moved_to: NotRequired[str]
    """
    For a removed page: the page that it redirects to.
    """


type ChangeReason = Literal["lastmod", "content", "status"]


type FindingKind = Literal[
    "dead_entry",
    "redirected_entry",
    "noindex_entry",
    "non_canonical_entry",
    "disallowed_entry",
    "invalid_entry",
    "off_site_entry",
    "in_multiple_sitemaps",
    "missing_from_sitemap",
    "orphan",
    "broken_link",
    "soft_404",
    "redirect_chain",
    "no_sitemap",
    "unreadable_sitemap",
    "too_many_entries",
    "sitemap_too_large",
    "no_namespace",
    "relative_url",
    "unescaped_url",
    "bad_lastmod",
    "bad_priority",
    "bad_changefreq",
    "url_too_long",
    "hreflang_error",
]


class FindingUrl(TypedDict):
    url: str
    """
    The URL of the page, or of the sitemap if the finding is about the document.
    """
    detail: NotRequired[str]
    """
    A human-readable description of the occurrence.
    """
    status_code: NotRequired[int]
    found_on: NotRequired[str]
    """
    The first page that links to it.
    """
    redirects_to: NotRequired[str]
    canonical: NotRequired[str]
    sitemaps: NotRequired[list[str]]
    """
    The sitemaps that list it.
    """
    reason: NotRequired[HreflangReason]
    """
    Set for an `hreflang_error`.
    """
    count: NotRequired[int]
    """
    The number of occurrences, if the URL is a sitemap or site.
    """
    inlink_count: NotRequired[int]
    """
    The number of pages that link to the URL.
    """
    inlinks: NotRequired[list[Inlink]]
    """
    Up to 1,000 of those pages.
    """


class WithheldFinding(TypedDict):
    kind: FindingKind
    title: str
    reason: str


class RejectedUrl(TypedDict):
    index: int
    url: str
    code: Literal["INVALID_ATTRIBUTES"]
    message: str


class MonitorCheck(TypedDict):
    id: str
    monitor_id: str
    status: Literal["processing", "completed", "failed", "cancelled"]
    """
    A check that compared no site is `cancelled` if its runs were cancelled, and otherwise `failed`.
    """
    batch_id: str | None
    """
    Null if it was not admitted, or its runs are deleted.
    """
    scheduled_for: str | None
    """
    Null for a manually started check.
    """
    added: int
    removed: int
    changed: int
    unlisted: int
    unconfirmed: int
    """
    The number of absent links whose removal is not confirmed.
    """
    baselined: int
    """
    The number of links that entered or left the baseline without a change in the feed.
    """
    total: int | None
    """
    Links in the baseline once the check has ended.
    """
    incomplete_sites: int
    failed_sites: int
    error_code: str | None
    """
    The error code of the rejected admission or of a failed site.
    """
    last_error: str | None
    warning: str | None
    """
    The reason why the `changed` entries may be unreliable.
    """
    cursor: str
    """
    The feed cursor at which the check's changes start.
    """
    created_at: str
    completed_at: str | None


class MonitorSite(TypedDict):
    url: str
    status: Literal["new", "ok", "incomplete", "failing"]
    """
    The status of the site's last map. `new` before the first one.
    """
    total: int
    """
    The number of links in the site's baseline.
    """
    unconfirmed: int
    """
    The number of the site's unconfirmed pages.
    """
    message: str | None
    """
    The reason for an `incomplete` or `failing` status.
    """


class MonitorCheckList(TypedDict):
    checks: list[MonitorCheck]
    page: int
    limit: int
    total: int


class MonitorLink(TypedDict):
    site: str
    url: str


type UnconfirmedReason = Literal[
    "not_requested",
    "robots_disallowed",
    "blocked",
    "request_failed",
    "error_status",
    "site_failing",
    "map_incomplete",
]


class MonitorChange(TypedDict):
    site: str
    url: str
    kind: Literal["added", "removed", "changed", "unlisted"]
    """
    `unlisted`: the site no longer lists the page, but it still responds.
    """
    reason: NotRequired[ChangeReason]
    """
    Set if `kind` is `changed`.
    """
    moved_to: NotRequired[str]
    """
    For a removed page: the page that it redirects to.
    """
    at: str


class FirecrawlLink(TypedDict):
    url: str
    title: NotRequired[str]


class FirecrawlV1Response(TypedDict):
    success: Literal[True]
    id: str
    links: list[str]
    warning: NotRequired[str]


class Workspace(TypedDict):
    id: str
    name: str
    default_proxy_plan: str


class ApiKey(TypedDict):
    id: str
    name: str
    prefix: str
    """
    The first characters of the key, which identify it in listings.
    """
    scopes: list[Scope]
    created_at: str
    revoked_at: str | None


class AccountLimits(TypedDict):
    max_limit: int
    max_timeout: int
    max_crawl_timeout: int
    max_sitemaps: int
    max_sitemap_bytes: int
    max_pages: int


class ProxyPlan(TypedDict):
    name: str
    multiplier: float


class DailyUsage(TypedDict):
    date: str
    runs: int
    credits: float


class LedgerMonitor(TypedDict):
    id: str
    name: str
    """
    Its name, or else its first site, at the time of the charge.
    """
    deleted: bool


class WebhookSecret(TypedDict):
    secret: str
    """
    The workspace's Standard Webhooks signing secret.
    """


class KeyList(TypedDict):
    keys: list[ApiKey]


class CreatedKey(TypedDict):
    id: str
    name: str
    prefix: str
    """
    The first characters of the key, which identify it in listings.
    """
    scopes: list[Scope]
    created_at: str
    revoked_at: str | None
    key: str
    """
    The secret. Only this response includes it.
    """


class Session(TypedDict):
    csrf_token: str | None
    """
    Null when the request has no valid session cookie.
    """


class HealthProblem(TypedDict):
    code: Literal["QUEUE_FAILING", "NO_WORKERS", "MAPPING_PAUSED"]
    message: str


class ProxyChoiceOutput(TypedDict):
    type: NotRequired[str]
    """
    A proxy plan's name, in any letter case.
    """
    country: NotRequired[str]
    state: NotRequired[str]
    city: NotRequired[str]
    asn: NotRequired[int | str]
    sessionId: NotRequired[str]
    """
    Maps with the same id share an exit IP address.
    """
    ttl: NotRequired[int]
    """
    The session's lifetime, in the unit that the plan's provider uses.
    """


class ScheduleOutput(TypedDict):
    cron: str
    """
    Five fields, such as `0 6 * * *`.
    """
    timezone: str
    """
    Such as `Europe/Berlin`.
    """


class StoredRunConfig(TypedDict):
    search: NotRequired[str]
    """
    Keep links whose URL or title contains a search word, ranked by relevance.
    """
    searchMode: NotRequired[Literal["words", "phrase"]]
    """
    `phrase` matches `search` as one substring and keeps document order.
    """
    includeSubdomains: NotRequired[bool]
    """
    Include descendants of the seed's host.
    """
    ignoreQueryParameters: NotRequired[Literal["auto"] | bool]
    """
    `auto` keeps only parameters that identify the page. `true` removes all, `false` none.
    """
    hostAliases: NotRequired[list[str]]
    """
    Other hosts of this site. Their URLs are rewritten to the seed's origin.
    """
    language: NotRequired[str]
    """
    Drop links that the site declares to be in another language.
    """
    limit: NotRequired[int]
    """
    The maximum number of links to return. By default 5000, or the maximum for a crawl.
    """
    timeout: NotRequired[int]
    """
    Overall deadline in ms. By default 60000, or 3600000 for a crawl, whose maximum is higher too.
    """
    requestTimeout: NotRequired[int]
    """
    The timeout of each request in ms.
    """
    maxRequestsPerSecond: NotRequired[float]
    """
    The maximum rate of this map's requests to each host. 0.5 is one in 2 s.
    """
    sitemapMode: NotRequired[Literal["include", "only", "skip"]]
    """
    `include`: sitemaps and page links. `only`: sitemaps. `skip`: page links.
    """
    sitemap: NotRequired[str]
    """
    Map only this sitemap and its children.
    """
    filterByPath: NotRequired[bool]
    """
    Keep only URLs under the seed's path.
    """
    includePaths: NotRequired[list[str]]
    """
    Keep paths that match one of these RE2 expressions.
    """
    excludePaths: NotRequired[list[str]]
    """
    Drop paths that match one of these RE2 expressions.
    """
    modifiedSince: NotRequired[str]
    """
    Drop entries whose `lastmod` is older. A time without an offset is UTC.
    """
    respectRobotsTxt: NotRequired[bool]
    """
    Fetch and return nothing that robots.txt disallows, and honour Crawl-delay. On by default with `followLinks` or `checkPages`, otherwise off.
    """
    browserMode: NotRequired[Literal["auto", "always", "never"]]
    """
    `auto` renders each fetched page that needs JavaScript for its links or content.
    """
    userAgent: NotRequired[str]
    """
    The User-Agent header.
    """
    headers: NotRequired[dict[str, str]]
    """
    Sent only to the seed's host, with or without `www.`. Values are redacted in responses.
    """
    maxSitemaps: NotRequired[int]
    """
    The maximum number of sitemap documents to read.
    """
    maxSitemapBytes: NotRequired[int]
    """
    The maximum number of decoded bytes to read from one document.
    """
    followLinks: NotRequired[Literal["never", "auto", "always"]]
    """
    Follow links, breadth first. `auto` does so only when no sitemap or inventory lists the whole site.
    """
    maxDepth: NotRequired[int]
    """
    The maximum link depth. The seed page's links are at depth 1.
    """
    maxPages: NotRequired[int]
    """
    The maximum number of pages to fetch.
    """
    checkPages: NotRequired[bool]
    """
    Fetch every listed page and report its status and metadata.
    """
    proxy: NotRequired[ProxyChoiceOutput]


class Link(TypedDict):
    url: str
    source: Literal["sitemap", "inventory", "feed", "page"]
    title: NotRequired[str]
    lastmod: NotRequired[str]
    changefreq: NotRequired[str]
    priority: NotRequired[float]
    lang: NotRequired[str]
    """
    The language that the site declares for the page.
    """
    depth: NotRequired[int]
    """
    With `followLinks`: the link distance from the seed page.
    """
    found_on: NotRequired[str]
    """
    With `followLinks`: the first page that links to it.
    """
    status_code: NotRequired[int]
    """
    With `checkPages`: the status of the first response.
    """
    error: NotRequired[str]
    """
    With `checkPages`: the reason why the request failed.
    """
    redirects_to: NotRequired[str]
    redirect_chain: NotRequired[list[RedirectHop]]
    """
    With `checkPages`: each URL that redirected, starting with this link.
    """
    final_status_code: NotRequired[int]
    """
    With `checkPages`: the status at the end of `redirect_chain`.
    """
    soft_404: NotRequired[bool]
    """
    With `checkPages`: the page does not exist, although its status is not an error.
    """
    blocked: NotRequired[bool]
    """
    With `checkPages`: a firewall, login or bot check hid the page.
    """
    content_type: NotRequired[str]
    description: NotRequired[str]
    canonical: NotRequired[str]
    """
    The canonical URL, if it identifies another page.
    """
    noindex: NotRequired[bool]
    fingerprint: NotRequired[str]
    """
    A hash of the page's main text.
    """


class LinkTarget(TypedDict):
    url: str
    inlink_count: int
    """
    The number of pages that link to the URL.
    """
    inlinks: list[Inlink]
    """
    Up to 1,000 of those pages.
    """


class HreflangError(TypedDict):
    url: str
    reason: HreflangReason
    inlink_count: int
    """
    The number of pages that link to the URL.
    """
    inlinks: list[Inlink]
    """
    Up to 1,000 of those pages.
    """


class BatchEventData(TypedDict):
    id: str
    name: str | None
    config: StoredRunConfig | None
    """
    The config that the batch was created with.
    """
    check: BatchCheck | None
    """
    The monitor's check that created the batch. `GET /batches` omits such batches.
    """
    total: int
    """
    The number of sites. Each is counted once, by its current run.
    """
    counts: dict[RunStatus, int]
    outcomes: dict[RunOutcome, int]
    """
    The number of ended runs with each outcome.
    """
    unused_retries: int
    """
    The number of sites that keep a previous result, because their last retry gave no better one.
    """
    created_at: str


class MonitorChangedEvent(TypedDict):
    """
    A check found changes.
    """

    type: Literal["monitor.changed"]
    timestamp: str
    """
    When the run, batch or check ended.
    """
    data: MonitorChangedEventData


class MonitorFailingEventData(TypedDict):
    id: str
    monitor_id: str
    status: Literal["processing", "completed", "failed", "cancelled"]
    """
    A check that compared no site is `cancelled` if its runs were cancelled, and otherwise `failed`.
    """
    batch_id: str | None
    """
    Null if it was not admitted, or its runs are deleted.
    """
    scheduled_for: str | None
    """
    Null for a manually started check.
    """
    added: int
    removed: int
    changed: int
    unlisted: int
    unconfirmed: int
    """
    The number of absent links whose removal is not confirmed.
    """
    baselined: int
    """
    The number of links that entered or left the baseline without a change in the feed.
    """
    total: int | None
    """
    Links in the baseline once the check has ended.
    """
    incomplete_sites: int
    failed_sites: int
    error_code: str | None
    """
    The error code of the rejected admission or of a failed site.
    """
    last_error: str | None
    warning: str | None
    """
    The reason why the `changed` entries may be unreliable.
    """
    cursor: str
    """
    The feed cursor at which the check's changes start.
    """
    created_at: str
    completed_at: str | None
    monitor_name: str | None
    sites: list[FailingSite]
    """
    Up to 100 sites that started to fail in this check. Empty if the check was not admitted.
    """


class CreateRunRequest(TypedDict):
    type: NotRequired[Literal["map"]]
    url: str
    config: NotRequired[RunConfig]
    webhook: NotRequired[WebhookRequest]


class CreateTaskRequest(TypedDict):
    type: NotRequired[Literal["map"]]
    proxy_type: NotRequired[str]
    """
    A proxy plan's name, in any letter case.
    """
    proxy_country: NotRequired[str]
    proxy_state: NotRequired[str]
    proxy_city: NotRequired[str]
    proxy_asn: NotRequired[int | str]
    proxy_session_id: NotRequired[Any]
    """
    Ignored here: set it in `attributes`.
    """
    proxy_ttl: NotRequired[Any]
    """
    Ignored here: set it in `attributes`.
    """
    attributes: TaskAttributes


class RetryRunRequest(TypedDict):
    config: NotRequired[RunConfigChanges]
    """
    Options to override, such as `limit`. The others keep the run's values.
    """
    resume: NotRequired[bool]
    """
    Continue a `resumable` crawl without fetching its pages again. A limit that truncated it is raised to the maximum, unless `config` sets it.
    """
    urls: NotRequired[list[str]]
    """
    For Bulkgrid's clients: the run's own URL.
    """


class CreateMonitorRequest(TypedDict):
    name: NotRequired[str | None]
    urls: list[str]
    config: NotRequired[MonitorConfig]
    schedule: Schedule
    webhook: NotRequired[WebhookRequest | None]
    paused: NotRequired[bool]


class FirecrawlV2Request(TypedDict):
    url: str
    search: NotRequired[str | None]
    includeSubdomains: NotRequired[bool | None]
    ignoreQueryParameters: NotRequired[bool | None]
    ignoreRobotsTxt: NotRequired[bool | None]
    limit: NotRequired[int | None]
    timeout: NotRequired[float | None]
    """
    In ms from the arrival of the request. Clamped to the server's range.
    """
    filterByPath: NotRequired[bool | None]
    """
    Keep URLs under the seed's path. On by default.
    """
    includePaths: NotRequired[list[str] | None]
    excludePaths: NotRequired[list[str] | None]
    headers: NotRequired[dict[str, str] | None]
    location: NotRequired[FirecrawlLocation | None]
    sitemap: NotRequired[Literal["include", "only", "skip"] | None]


class CreateKeyRequest(TypedDict):
    name: str
    scopes: list[Scope]


class Error(TypedDict):
    success: Literal[False]
    code: Literal[
        "INVALID_ATTRIBUTES",
        "INVALID_PROXY_TYPE",
        "UNAUTHORIZED",
        "INSUFFICIENT_CREDITS",
        "FORBIDDEN",
        "SESSION_CHANGED",
        "RUN_NOT_FOUND",
        "TASK_NOT_FOUND",
        "BATCH_NOT_FOUND",
        "KEY_NOT_FOUND",
        "MONITOR_NOT_FOUND",
        "NOT_FOUND",
        "METHOD_NOT_ALLOWED",
        "REQUEST_TIMEOUT",
        "INVALID_RUN_STATE",
        "TASK_ALREADY_EXISTS",
        "MONITOR_LIMIT_REACHED",
        "CURSOR_EXPIRED",
        "PAYLOAD_TOO_LARGE",
        "IDEMPOTENCY_KEY_REUSED",
        "DIFF_TOO_LARGE",
        "CONCURRENCY_LIMIT_REACHED",
        "RATE_LIMIT_EXCEEDED",
        "INTERNAL_ERROR",
        "MAP_FAILED",
        "ENGINE_UNAVAILABLE",
        "SERVICE_UNAVAILABLE",
    ]
    message: str
    error: str
    """
    Repeats `message`.
    """
    details: NotRequired[list[FieldProblem]]


class TaskData(TypedDict):
    url: str
    links: list[Link]
    total: int
    truncated: bool
    sitemaps: list[str]
    credits: float
    page_status_code: int | None
    reason: NotRequired[EmptyReason]
    warnings: list[str]


class RunIdList(TypedDict):
    runs: list[RunId]
    """
    The newest 10,000.
    """
    total: int


class LinksPage(TypedDict):
    links: list[Link]
    offset: int
    limit: int
    total: int


class ChangedLink(TypedDict):
    url: str
    source: Literal["sitemap", "inventory", "feed", "page"]
    title: NotRequired[str]
    lastmod: NotRequired[str]
    changefreq: NotRequired[str]
    priority: NotRequired[float]
    lang: NotRequired[str]
    """
    The language that the site declares for the page.
    """
    depth: NotRequired[int]
    """
    With `followLinks`: the link distance from the seed page.
    """
    found_on: NotRequired[str]
    """
    With `followLinks`: the first page that links to it.
    """
    status_code: NotRequired[int]
    """
    With `checkPages`: the status of the first response.
    """
    error: NotRequired[str]
    """
    With `checkPages`: the reason why the request failed.
    """
    redirects_to: NotRequired[str]
    redirect_chain: NotRequired[list[RedirectHop]]
    """
    With `checkPages`: each URL that redirected, starting with this link.
    """
    final_status_code: NotRequired[int]
    """
    With `checkPages`: the status at the end of `redirect_chain`.
    """
    soft_404: NotRequired[bool]
    """
    With `checkPages`: the page does not exist, although its status is not an error.
    """
    blocked: NotRequired[bool]
    """
    With `checkPages`: a firewall, login or bot check hid the page.
    """
    content_type: NotRequired[str]
    description: NotRequired[str]
    canonical: NotRequired[str]
    """
    The canonical URL, if it identifies another page.
    """
    noindex: NotRequired[bool]
    fingerprint: NotRequired[str]
    """
    A hash of the page's main text.
    """
    reason: ChangeReason
    previous_lastmod: NotRequired[str]


class Finding(TypedDict):
    kind: FindingKind
    severity: Literal["error", "warning", "notice"]
    title: str
    count: int
    """
    The number of occurrences. One sitemap can contain several.
    """
    urls: list[FindingUrl]


class CreatedBatch(TypedDict):
    id: str
    run_ids: list[str]
    """
    One for each URL that was not rejected, in input order.
    """
    rejected: list[RejectedUrl]


class Batch(TypedDict):
    id: str
    name: str | None
    config: StoredRunConfig | None
    """
    The config that the batch was created with.
    """
    check: BatchCheck | None
    """
    The monitor's check that created the batch. `GET /batches` omits such batches.
    """
    total: int
    """
    The number of sites. Each is counted once, by its current run.
    """
    counts: dict[RunStatus, int]
    outcomes: dict[RunOutcome, int]
    """
    The number of ended runs with each outcome.
    """
    unused_retries: int
    """
    The number of sites that keep a previous result, because their last retry gave no better one.
    """
    webhook: WebhookState | None
    created_at: str


class CancelledBatch(TypedDict):
    id: str
    name: str | None
    config: StoredRunConfig | None
    """
    The config that the batch was created with.
    """
    check: BatchCheck | None
    """
    The monitor's check that created the batch. `GET /batches` omits such batches.
    """
    total: int
    """
    The number of sites. Each is counted once, by its current run.
    """
    counts: dict[RunStatus, int]
    outcomes: dict[RunOutcome, int]
    """
    The number of ended runs with each outcome.
    """
    unused_retries: int
    """
    The number of sites that keep a previous result, because their last retry gave no better one.
    """
    webhook: WebhookState | None
    created_at: str
    success: Literal[True]


class RetriedBatch(TypedDict):
    id: str
    name: str | None
    config: StoredRunConfig | None
    """
    The config that the batch was created with.
    """
    check: BatchCheck | None
    """
    The monitor's check that created the batch. `GET /batches` omits such batches.
    """
    total: int
    """
    The number of sites. Each is counted once, by its current run.
    """
    counts: dict[RunStatus, int]
    outcomes: dict[RunOutcome, int]
    """
    The number of ended runs with each outcome.
    """
    unused_retries: int
    """
    The number of sites that keep a previous result, because their last retry gave no better one.
    """
    webhook: WebhookState | None
    created_at: str
    run_ids: list[str]
    """
    The new runs, in input order.
    """


class Monitor(TypedDict):
    id: str
    workspace_id: str
    name: str | None
    urls: list[str]
    config: StoredRunConfig
    schedule: ScheduleOutput
    paused: bool
    webhook: WebhookState | None
    """
    The webhook, with the delivery state of the latest event.
    """
    next_check_at: str | None
    """
    Null while paused.
    """
    last_check: MonitorCheck | None
    sites: NotRequired[list[MonitorSite]]
    """
    Omitted in listings.
    """
    created_at: str
    updated_at: str


class MonitorList(TypedDict):
    monitors: list[Monitor]
    page: int
    limit: int
    total: int


class MonitorLinks(TypedDict):
    next: str
    """
    The feed cursor of the first change that `links` does not reflect.
    """
    links: list[MonitorLink]


class UnconfirmedPage(TypedDict):
    site: str
    url: str
    reason: UnconfirmedReason
    status_code: NotRequired[int]
    """
    The status of the last response, if any.
    """
    since: str
    """
    The time of the first check that could not confirm it.
    """


class ChangesPage(TypedDict):
    changes: list[MonitorChange]
    next: str
    """
    The cursor to send as `after` in the next request. An empty page has one too.
    """
    has_more: bool


class FirecrawlV2Response(TypedDict):
    success: Literal[True]
    id: str
    links: list[FirecrawlLink]
    warning: NotRequired[str]


class Account(TypedDict):
    workspace: Workspace
    key: ApiKey
    limits: AccountLimits
    proxy_plans: list[ProxyPlan]


class LedgerEntry(TypedDict):
    kind: Literal["grant", "charge", "refund"]
    amount: float
    """
    Negative for a charge, and for a grant that deducts credits.
    """
    run_id: str | None
    url: str | None
    """
    The run's URL, retained after the run is deleted.
    """
    run_deleted: bool
    """
    True if the run with `run_id` no longer exists.
    """
    monitor: LedgerMonitor | None
    """
    The monitor whose check started the run.
    """
    note: str | None
    """
    The operator's note on a grant, or the reason for a refund.
    """
    created_at: str


class Readiness(TypedDict):
    success: Literal[True]
    status: Literal["ok", "degraded"]
    """
    `degraded` while there are `problems`.
    """
    queue: Literal["ok", "failing"]
    workers: int
    """
    The number of running worker processes.
    """
    problems: list[HealthProblem]
    """
    The conditions that may prevent runs from starting.
    """


class Evidence(TypedDict):
    broken_links: list[BrokenLink]
    """
    Links that return an error status or a redirect loop, each with the first page that links to it.
    """
    inlinks: NotRequired[list[LinkTarget]]
    """
    The pages that link to each URL that may have a finding.
    """
    redirect_chains: NotRequired[list[RedirectChain]]
    """
    Links and entries that redirect more than once, with the target of each hop.
    """
    hreflang_errors: NotRequired[list[HreflangError]]
    hreflang_complete: NotRequired[bool]
    """
    False if the site has too many hreflang annotations to check them all.
    """
    unread_count: NotRequired[int]
    """
    The number of pages whose links are unknown.
    """
    unread: NotRequired[list[UnreadPage]]
    """
    Up to 1,000 of those pages.
    """
    sitemaps_finished: NotRequired[bool]
    """
    A deadline, a stop or `limit` did not interrupt the reading of the sitemaps.
    """
    alternates: NotRequired[list[str]]
    """
    Links with the source `sitemap` that are hreflang alternates, and not entries.
    """
    unlinked: list[str]
    """
    Sitemap entries that no fetched page links to.
    """
    disallowed: list[str]
    """
    Sitemap entries that robots.txt disallows for Googlebot.
    """
    other_disallowed: NotRequired[list[str]]
    """
    Other links, and sitemaps, that robots.txt disallows for Googlebot.
    """
    repeated: list[RepeatedEntry]
    """
    Entries that are in more than one sitemap.
    """
    breaches: list[SitemapViolation]
    """
    Violations of the sitemap protocol, other than of its size limits.
    """


class BatchCompletedEvent(TypedDict):
    """
    A batch's runs have ended.
    """

    type: Literal["batch.completed"]
    timestamp: str
    """
    When the run, batch or check ended.
    """
    data: BatchEventData


class MonitorFailingEvent(TypedDict):
    """
    Sites or checks started to fail.
    """

    type: Literal["monitor.failing"]
    timestamp: str
    """
    When the run, batch or check ended.
    """
    data: MonitorFailingEventData


class TaskResult(TypedDict):
    data: TaskData


class MapResult(TypedDict):
    success: Literal[True]
    schema_version: NotRequired[int]
    """
    The version of this result format.
    """
    url: str
    """
    The seed after redirects.
    """
    links: list[Link]
    total: int
    complete: bool
    """
    True if the source is sitemaps or followed links, and it was read completely.
    """
    coverage: Coverage | None
    """
    The most comprehensive source that was read.
    """
    truncated: bool
    truncated_by: TruncatedBy | None
    warnings: list[str]
    diagnostics: list[Diagnostic]
    sitemaps: list[str]
    sitemap_details: list[SitemapDetail]
    page_status_code: int | None
    reason: EmptyReason | None
    selection: NotRequired[dict[str, str | bool | list[str]]]
    """
    The options that selected these URLs and differ from the defaults.
    """
    evidence: NotRequired[Evidence]
    """
    Set when pages were followed or checked.
    """


class RunDiff(TypedDict):
    added: list[Link]
    removed: list[RemovedLink]
    """
    Pages whose removal is confirmed, with their current status if it is known.
    """
    changed: list[ChangedLink]
    unconfirmed: list[Link]
    """
    Pages that are absent from the current map, but whose removal is not confirmed.
    """
    complete: bool
    """
    True if every removal is confirmed and neither map is truncated.
    """
    warning: NotRequired[str]
    """
    The reason why `complete` is false or `changed` is unreliable.
    """
    against: str
    """
    The id of the previous run.
    """


class Audit(TypedDict):
    url: str
    total: int
    """
    The number of URLs in the map.
    """
    in_sitemaps: int
    """
    The number of those URLs that a sitemap lists.
    """
    checked: int
    """
    The number of those URLs that were fetched.
    """
    complete: bool
    """
    The map is complete, and no finding is withheld.
    """
    truncated: bool
    """
    The audit ended before it had read the entire site.
    """
    truncated_by: (
        Literal[
            "limit", "timeout", "sitemaps", "bytes", "error", "depth", "pages", "stopped", "robots"
        ]
        | None
    )
    """
    As in a map, or `stopped`, or `robots` if robots.txt disallows the seed page.
    """
    findings: list[Finding]
    """
    In descending order of severity.
    """
    withheld: list[WithheldFinding]
    """
    The finding kinds that the map has too little data to evaluate.
    """
    unread_count: int
    """
    The number of pages that could not be read.
    """
    unread: list[UnreadPage]
    """
    Up to 1,000 of those pages.
    """
    known_count: NotRequired[int]
    """
    With a baseline: the number of occurrences that were omitted because it has them.
    """
    warning: NotRequired[str]
    """
    The reason why `findings` may be incomplete.
    """


class BatchList(TypedDict):
    batches: list[Batch]
    page: int
    limit: int
    total: int


class UnconfirmedPages(TypedDict):
    pages: list[UnconfirmedPage]


class Credits(TypedDict):
    balance: float | None
    """
    Null while the workspace is unmetered.
    """
    usage: list[DailyUsage]
    """
    The last 30 days (UTC) that had runs, oldest first, net of refunds.
    """
    entries: list[LedgerEntry]
    """
    One page of the ledger, newest first.
    """
    page: int
    limit: int
    total: int


class RunResult(TypedDict):
    success: Literal[True]
    schema_version: NotRequired[int]
    """
    The version of this result format.
    """
    url: str
    """
    The seed after redirects.
    """
    links: NotRequired[list[Link]]
    total: int
    complete: bool
    """
    True if the source is sitemaps or followed links, and it was read completely.
    """
    coverage: Coverage | None
    """
    The most comprehensive source that was read.
    """
    truncated: bool
    truncated_by: TruncatedBy | None
    warnings: list[str]
    diagnostics: list[Diagnostic]
    sitemaps: NotRequired[list[str]]
    sitemap_details: NotRequired[list[SitemapDetail]]
    page_status_code: int | None
    reason: EmptyReason | None
    selection: NotRequired[dict[str, str | bool | list[str]]]
    """
    The options that selected these URLs and differ from the defaults.
    """
    evidence: NotRequired[Evidence]
    """
    Set when pages were followed or checked.
    """


class Run(TypedDict):
    id: str
    workspace_id: str
    type: Literal["map"]
    status: RunStatus
    outcome: RunOutcome | None
    """
    Null until the run has ended.
    """
    url: str
    urls: list[str]
    config: StoredRunConfig
    progress: MapProgress
    stop_requested: bool
    """
    Whether `POST /runs/{id}/stop` was called on the run.
    """
    resumable: bool
    """
    Whether a retry with `resume` can continue this crawl.
    """
    error_code: (
        Literal[
            "INVALID_ATTRIBUTES",
            "INVALID_PROXY_TYPE",
            "SITE_UNREACHABLE",
            "ADDRESS_BLOCKED",
            "PROXY_UNAVAILABLE",
            "BROWSER_UNAVAILABLE",
            "WORKER_LOST",
            "INTERNAL_ERROR",
        ]
        | None
    )
    last_error: str | None
    retry_of: str | None
    batch_id: str | None
    replaced_by: NotRequired[str]
    """
    The run that the batch uses for this site instead: a retry, or a previous run with a better result. Omitted in listings.
    """
    previous_run_id: NotRequired[str]
    """
    The run that a diff compares with by default, if any. Omitted in listings.
    """
    credits_used: float
    webhook: WebhookState | None
    created_at: str
    updated_at: str
    started_at: str | None
    completed_at: str | None
    processing_time_ms: int | None
    result_data: RunResult | None
    """
    Set once completed. Listings omit links, per-sitemap data and evidence.
    """


class RunList(TypedDict):
    runs: list[Run]
    page: int
    limit: int
    total: int


class CompletedTask(TypedDict):
    id: str
    credits_used: float
    status: Literal["completed"]
    result: TaskResult


class RunEventData(TypedDict):
    """
    The run, without links or per-sitemap data.
    """

    id: str
    workspace_id: str
    type: Literal["map"]
    status: RunStatus
    outcome: RunOutcome | None
    """
    Null until the run has ended.
    """
    url: str
    urls: list[str]
    config: StoredRunConfig
    progress: MapProgress
    stop_requested: bool
    """
    Whether `POST /runs/{id}/stop` was called on the run.
    """
    resumable: bool
    """
    Whether a retry with `resume` can continue this crawl.
    """
    error_code: (
        Literal[
            "INVALID_ATTRIBUTES",
            "INVALID_PROXY_TYPE",
            "SITE_UNREACHABLE",
            "ADDRESS_BLOCKED",
            "PROXY_UNAVAILABLE",
            "BROWSER_UNAVAILABLE",
            "WORKER_LOST",
            "INTERNAL_ERROR",
        ]
        | None
    )
    last_error: str | None
    retry_of: str | None
    batch_id: str | None
    credits_used: float
    created_at: str
    updated_at: str
    started_at: str | None
    completed_at: str | None
    processing_time_ms: int | None
    result_data: RunResult | None
    """
    Set once completed. Listings omit links, per-sitemap data and evidence.
    """


class RunFailedEvent(TypedDict):
    """
    A run has failed.
    """

    type: Literal["run.failed"]
    timestamp: str
    """
    When the run, batch or check ended.
    """
    data: RunEventData


class RunCancelledEvent(TypedDict):
    """
    A run was cancelled.
    """

    type: Literal["run.cancelled"]
    timestamp: str
    """
    When the run, batch or check ended.
    """
    data: RunEventData


type Task = CompletedTask | FailedTask


class RunCompletedEvent(TypedDict):
    """
    A run has completed.
    """

    type: Literal["run.completed"]
    timestamp: str
    """
    When the run, batch or check ended.
    """
    data: RunEventData
