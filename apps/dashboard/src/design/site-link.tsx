import { getHost, isHttpUrl, splitReadableUrl } from '../text/urls.ts';
import './site-link.css';

interface SiteLinkProps {
  url: string;
  /** On narrow viewports, the origin is hidden if `url` has the same host as this URL. */
  homeUrl: string;
  tabIndex?: number;
}

/** A link to an untrusted URL. It opens in a new tab without an opener or referrer. */
export function SiteLink({ url, homeUrl, tabIndex }: SiteLinkProps) {
  const { origin, rest } = splitReadableUrl(url);
  return (
    <a
      className="site-link clipped"
      href={isHttpUrl(url) ? url : undefined}
      target="_blank"
      rel="noopener noreferrer"
      title={url}
      tabIndex={tabIndex}
    >
      <bdi dir="ltr">
        <span className={getHost(url) === getHost(homeUrl) ? 'muted wide-only' : 'muted'}>
          {origin}
        </span>
        {rest}
      </bdi>
    </a>
  );
}
