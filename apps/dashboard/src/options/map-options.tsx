import { formatCount } from '@mapmill/text';
import { ChevronRight } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { Badge } from '../design/badge.tsx';
import { useSession } from '../session/session.ts';
import { BLANK_FORM, FIELD_NAMES, type FieldName } from './form-values.ts';
import { findMode } from './mode-choice.tsx';
import {
  CheckOption,
  ChoiceOption,
  FormContext,
  NumberOption,
  TextOption,
} from './option-fields.tsx';
import { useServerLimits } from './use-server-limits.ts';

const PAGE_LIMITS: FieldName[] = ['maxDepth', 'maxPages'];
const PROXY_FIELDS = FIELD_NAMES.filter((name) => name.startsWith('proxy.'));

/** The most frequently used options. */
export function CommonOptions({ defaultLimit }: { defaultLimit: number | undefined }) {
  const { serverLimits, defaults } = useServerLimits(use(FormContext).values);
  return (
    <div className="field-grid">
      <TextOption
        name="search"
        placeholder="pricing docs"
        hint="Keep pages whose URL or title matches."
      />
      <ChoiceOption name="searchMode" />
      <NumberOption
        name="limit"
        defaultValue={defaultLimit ?? defaults.limit}
        max={serverLimits.maxLimit}
      />
      <ChoiceOption name="sitemapMode" />
      <ChoiceOption
        name="ignoreQueryParameters"
        hint="?id=7 identifies a page; ?sort=new does not."
      />
      <CheckOption name="includeSubdomains" hint="Such as blog.example.com." />
    </div>
  );
}

/** The remaining options, in collapsible groups. */
export function AdvancedOptions() {
  const { values } = use(FormContext);
  const { serverLimits, defaults, maxTimeoutMs } = useServerLimits(values);
  return (
    <>
      <OptionGroup
        title="Filters"
        fields={[
          'includePaths',
          'excludePaths',
          'modifiedSince',
          'language',
          'sitemap',
          'hostAliases',
          'filterByPath',
          'respectRobotsTxt',
        ]}
      >
        <TextOption
          name="includePaths"
          kind="lines"
          placeholder="^/docs/"
          hint="One regular expression per line."
        />
        <TextOption
          name="excludePaths"
          kind="lines"
          placeholder="\.pdf$"
          hint="One regular expression per line."
        />
        <TextOption
          name="modifiedSince"
          placeholder="YYYY-MM-DD"
          hint="Entries without a date are kept."
        />
        <TextOption name="language" placeholder="en" hint="Pages of unknown language are kept." />
        <TextOption
          name="sitemap"
          kind="url"
          placeholder="example.com/sitemap.xml"
          hint="Read just this one and its children."
        />
        <TextOption
          name="hostAliases"
          kind="lines"
          placeholder="www.example.com"
          hint="Other hosts that its sitemaps use for this site, one per line."
        />
        <CheckOption name="filterByPath" hint="Keep only URLs under the path you typed." />
        <CheckOption
          name="respectRobotsTxt"
          hint="Exclude the URLs that it disallows. On by default when pages are fetched."
          defaultValue={values.followLinks !== 'never' || values.checkPages === true}
        />
      </OptionGroup>
      <OptionGroup
        title="Following links"
        fields={findMode(values) ? PAGE_LIMITS : [...PAGE_LIMITS, 'followLinks', 'checkPages']}
      >
        <TextOption
          name="maxDepth"
          kind="numeric"
          placeholder="None"
          hint="Maximum number of links from the start page."
        />
        <NumberOption
          name="maxPages"
          defaultValue={defaults.maxPages}
          max={serverLimits.maxPages}
        />
        <ChoiceOption name="followLinks" />
        <CheckOption name="checkPages" hint="Fetch each page for its status, title and text." />
      </OptionGroup>
      <OptionGroup title="Requests" fields={['browserMode', 'userAgent', 'headers']}>
        <ChoiceOption name="browserMode" />
        <TextOption name="userAgent" placeholder="mapmill’s own" />
        <div className="field-wide">
          <TextOption
            name="headers"
            kind="lines"
            placeholder="Name: value"
            hint="One per line. They go only to the site’s own host, and their values are never shown again."
          />
        </div>
      </OptionGroup>
      <OptionGroup
        title="Time and size"
        fields={[
          'timeout',
          'requestTimeout',
          'maxRequestsPerSecond',
          'maxSitemaps',
          'maxSitemapBytes',
        ]}
      >
        <NumberOption name="timeout" defaultValue={defaults.timeout} max={maxTimeoutMs} />
        <NumberOption name="requestTimeout" defaultValue={defaults.requestTimeout} />
        <TextOption
          name="maxRequestsPerSecond"
          placeholder="Adaptive"
          hint="For each host, such as 5 or 0.5."
        />
        <NumberOption
          name="maxSitemaps"
          defaultValue={defaults.maxSitemaps}
          max={serverLimits.maxSitemaps}
        />
        <NumberOption
          name="maxSitemapBytes"
          defaultValue={defaults.maxSitemapBytes}
          max={serverLimits.maxSitemapBytes}
        />
      </OptionGroup>
      <ProxyOptions />
    </>
  );
}

function ProxyOptions() {
  const { workspace, proxy_plans: plans } = useSession().account;
  const choices = Object.fromEntries([
    ['', `Workspace default (${workspace.default_proxy_plan})`],
    ...plans.map(
      (plan) =>
        [plan.name, `${plan.name}, ${formatCount(plan.multiplier, 'credit')} a map`] as const,
    ),
  ]);
  return (
    <OptionGroup title="Proxy" fields={PROXY_FIELDS}>
      <div className="field-wide">
        <ChoiceOption
          name="proxy.type"
          choices={choices}
          hint="A location that the plan does not support is rejected."
        />
      </div>
      <TextOption name="proxy.country" placeholder="DE" />
      <TextOption name="proxy.state" />
      <TextOption name="proxy.city" />
      <TextOption name="proxy.asn" />
      <TextOption name="proxy.sessionId" hint="Maps with the same ID share an exit IP address." />
      <TextOption name="proxy.ttl" kind="numeric" hint="In the plan’s own unit." />
    </OptionGroup>
  );
}

/**
 * A collapsible group with a count of its non-default fields. It starts expanded if that count is
 * positive.
 */
function OptionGroup({
  title,
  fields,
  children,
}: {
  title: string;
  fields: FieldName[];
  children: ReactNode;
}) {
  const { values } = use(FormContext);
  const setCount = fields.filter((name) => values[name] !== BLANK_FORM[name]).length;
  const [startsOpen] = useState(setCount > 0);
  return (
    <details className="option-group" open={startsOpen}>
      <summary>
        <ChevronRight />
        {title}
        {setCount > 0 && <Badge tone="accent">{setCount} set</Badge>}
      </summary>
      <div className="card-body field-grid">{children}</div>
    </details>
  );
}
