import type { Region } from './page-regions.ts';
import { contains, filterByRanges, overlaps, subtractRanges, type Range } from './text-ranges.ts';
import { LINE_BREAK, type TextElement, type TextLayout } from './text-layout.ts';
import { isDateStamp } from './volatile-text.ts';

const MIN_LAYOUT_TEXT_LENGTH = 200;

/** A page's content without its theme. All text still has its character references. */
export interface MainContent {
  heading: string | undefined;
  /** The first `<h1>`, which may be outside the content. It is part of `text` in either case. */
  firstHeading: string | undefined;
  text: string;
  textWithoutLinks: string;
  /** The page has no text outside its menus, header and footer, so `text` consists of those. */
  isOnlyBoilerplate: boolean;
  /** The `href` of each link, as written. */
  hrefs: string[];
  /** The `src` of each image, frame or other embedded resource, as written. */
  mediaSources: string[];
  /** It has a custom element, or an empty element with an `id`, that a script may fill. */
  hasContainer: boolean;
}

export function extractMainContent(layout: TextLayout): MainContent {
  const { firstHeading, chunks } = layout;
  const marked =
    findRegion(layout, 'main') ?? findRegion(layout, 'content') ?? findRegion(layout, 'article');
  const root = marked ?? { start: 0, end: chunks.length };
  const column = marked ?? findTextColumn(layout);
  const gaps = [
    ...layout.excluded.filter((element) => !containsMostText(element, layout)),
    ...(column ? layout.linkBoxes.filter((box) => !overlaps(box, column)) : []),
  ];

  const hasText = (ranges: Range[]) =>
    ranges.some(({ start, end }) => chunks.slice(start, end).some((chunk) => chunk.trim() !== ''));
  const contentRanges = subtractRanges(root, gaps);
  const isOnlyBoilerplate = !hasText(contentRanges);
  const ranges = isOnlyBoilerplate ? [root] : contentRanges;
  const outerHeading = firstHeading && !contains(root, firstHeading) ? [firstHeading] : [];
  const endsAfterColumn =
    column !== undefined && hasText(subtractRanges({ start: column.end, end: root.end }, gaps));
  const getText = (includesLinkText: boolean) =>
    stripDateStamp(
      layout.getText([...outerHeading, ...ranges], includesLinkText).trim(),
      endsAfterColumn,
    );

  const headings = layout.headings.filter((each) => !gaps.some((gap) => contains(gap, each)));
  const innerHeadings = headings.filter((each) => contains(root, each));
  const heading =
    innerHeadings.find(({ name }) => name === 'h1') ?? innerHeadings[0] ?? headings[0];
  return {
    heading: heading && layout.getText([heading], true),
    firstHeading: firstHeading && layout.getText([firstHeading], true),
    get text() {
      return getText(true);
    },
    textWithoutLinks: getText(false),
    isOnlyBoilerplate,
    hrefs: filterByRanges(layout.links, ranges).map(({ url }) => url),
    mediaSources: filterByRanges(layout.media, contentRanges).map(({ url }) => url),
    hasContainer: filterByRanges(layout.containers, contentRanges).length > 0,
  };
}

/** The element of `region` that has the most text. */
function findRegion(
  { candidates, firstHeading }: TextLayout,
  region: Region,
): TextElement | undefined {
  return candidates
    .filter((element) => element.region === region && element.textLength > 0)
    // An article without the page's heading is an item of a list.
    .filter((element) => region !== 'article' || (firstHeading && contains(element, firstHeading)))
    .toSorted((a, b) => b.textLength - a.textLength)[0];
}

/** For unmarked pages: the innermost element with the heading and a third of the text outside links. */
function findTextColumn(layout: TextLayout): TextElement | undefined {
  const headingLength = layout.firstHeading?.textLength ?? 0;
  const proseLength = layout.textLength - layout.linkTextLength - headingLength;
  return layout.headingAncestors.find(
    ({ textLength, linkTextLength }) =>
      textLength - linkTextLength - headingLength > proseLength / 3,
  );
}

/** Outside `<main>`, a class such as `sidebar-right` may describe the entire layout. */
function containsMostText(element: TextElement, layout: TextLayout): boolean {
  const { name, region, isInMain, textLength, linkTextLength } = element;
  if ((region !== 'peripheral' && region !== 'menu') || name === 'aside' || isInMain) return false;
  return textLength - linkTextLength > Math.max(MIN_LAYOUT_TEXT_LENGTH, layout.textLength / 2);
}

function stripDateStamp(text: string, endsAfterColumn: boolean): string {
  const lastLineStart = text.lastIndexOf(LINE_BREAK);
  const hasStamp = lastLineStart > 0 && isDateStamp(text.slice(lastLineStart), endsAfterColumn);
  return hasStamp ? text.slice(0, lastLineStart) : text;
}
