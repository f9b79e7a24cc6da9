import type { ScriptActivity } from './instrumentation-script.ts';

export const MAX_HTML_LENGTH = 10_000_000;
const MAX_SCREENS_PER_ROUND = 20;
/** The longest wait for an animation frame, or for the main thread's other tasks. */
const SCHEDULING_TIMEOUT_MS = 500;
const MAX_PLACEHOLDER_LENGTH = 1000;
const PLACEHOLDER_LINE =
  /^\W*(?:loading(?: \w+){0,2}|please wait|wird geladen|chargement|cargando)\W*$/im;

/** The complete label of a "load more" control, without digits and punctuation. */
const LOAD_MORE_LABEL = new RegExp(
  `^(?:${[
    String.raw`(?:load|show|view|see|display) (?:more|older)(?: \S+){0,2}`,
    'more(?: (?:results|posts|articles|items|products|stories|news))?',
    String.raw`(?:mehr|weitere)(?: \S+)? (?:laden|anzeigen)`,
    String.raw`(?:voir|afficher|charger) (?:plus|davantage)(?: \S+){0,2}`,
    String.raw`(?:cargar|carregar|mostrar|ver) (?:más|mais)(?: \S+)?`,
    '(?:carica|mostra) (?:altr[oi]|di più)|meer (?:laden|tonen)|(?:laad|toon) meer',
    '(?:pokaż|załaduj) więcej|(?:показать|загрузить) ещ[её]|visa fler',
    'もっと見る|さらに表示|加载更多|載入更多|더 ?보기',
  ].join('|')})$`,
);

export interface PageState extends ScriptActivity {
  /** The number of distinct link targets that the page has had. */
  linkCount: number;
  /** The DOM differs from that of the previous poll. */
  hasChanged: boolean;
  /** It has neither text nor links. */
  isBlank: boolean;
  /** It shows a loading indicator. */
  isLoading: boolean;
}

interface Snapshot {
  url: string;
  html: string;
  isTruncated: boolean;
}

/** The methods of `READER_SCRIPT`. */
export interface PageReader {
  /** Returns the state after `delayMs`, once the main thread has no other task. */
  poll(delayMs: number): PageState;
  /** The document with its open shadow trees inlined, and without scripts and styles. */
  readDocument(): Snapshot;
  /** The link elements that have appeared since `readDocument`, with absolute URLs. */
  readNewLinks(): Snapshot;
  /** Scrolls down, and clicks the "load more" controls if `canClick`. */
  expand(canClick: boolean): { hasScrolled: boolean; isAtEnd: boolean; controlCount: number };
}

/** Defines `reader`. It runs in an isolated world, which the page's scripts cannot modify. */
export const READER_SCRIPT = String.raw`globalThis.reader ??= (() => {
  const OMITTED_ELEMENTS = new Set(['script', 'style', 'noscript', 'template']);
  const VOID_ELEMENTS = new Set('area base br col embed hr img input link meta source track wbr'.split(' '));
  const CONTROLS = 'button, input[type=button], [role=button], [onclick], a';
  const linkTargets = new Set();
  let newLinks = '';
  let signature = '';
  let activity = {};
  addEventListener('mapmill:activity', ({ detail }) => (activity = detail));

  const escapeHtml = (text) => text.replace(/[&<"]/g, (character) => '&#' + character.charCodeAt(0) + ';');
  const waitFor = (schedule) =>
    new Promise((resolve) => {
      schedule(resolve);
      setTimeout(resolve, ${SCHEDULING_TIMEOUT_MS});
    });
  const waitForIdle = () => waitFor((resolve) => scheduler.postTask(resolve, { priority: 'background' }));
  const waitForFrame = () => waitFor(requestAnimationFrame).then(waitForIdle);

  function listElements(root = document, elements = []) {
    for (const element of root.querySelectorAll('*')) {
      elements.push(element);
      if (element.shadowRoot) listElements(element.shadowRoot, elements);
    }
    return elements;
  }

  // Links are accumulated, because a virtualised list removes those that scroll out of view.
  function collectLinks(elements) {
    for (const element of elements) {
      if (!(element instanceof HTMLAnchorElement) || !element.href || linkTargets.has(element.href)) continue;
      linkTargets.add(element.href);
      if (newLinks.length > ${MAX_HTML_LENGTH} || /^#(?![/!])/.test(element.getAttribute('href'))) continue;
      const copy = element.cloneNode(false);
      copy.href = element.href;
      copy.textContent = element.textContent;
      newLinks += copy.outerHTML;
    }
  }

  function createSnapshot(html) {
    return { url: location.href, html: html.slice(0, ${MAX_HTML_LENGTH}), isTruncated: html.length > ${MAX_HTML_LENGTH} };
  }

  function getRenderedChildren(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    if (assigned.length > 0) return assigned;
    const unslotted = element.shadowRoot ? [...element.children].filter((child) => !child.assignedSlot) : [];
    return [...(element.shadowRoot ?? element).childNodes, ...unslotted];
  }

  function serializeDocument() {
    let html = '';
    const stack = [document.documentElement];
    while (stack.length > 0 && html.length <= ${MAX_HTML_LENGTH}) {
      const node = stack.pop();
      if (typeof node === 'string') html += node;
      else if (node instanceof Text) html += escapeHtml(node.data);
      else if (node instanceof Element && !OMITTED_ELEMENTS.has(node.localName)) {
        html += '<' + node.localName;
        for (const { name, value } of node.attributes) html += ' ' + name + '="' + escapeHtml(value) + '"';
        html += '>';
        if (!VOID_ELEMENTS.has(node.localName)) stack.push('</' + node.localName + '>');
        for (const child of getRenderedChildren(node).reverse()) stack.push(child);
      }
    }
    return html;
  }

  function isInForm(element) {
    return Boolean(element && (element.form || element.closest('form') || isInForm(element.getRootNode().host)));
  }

  function isLoadMoreControl(element) {
    if (!element.matches(CONTROLS) && !element.localName.endsWith('-button')) return false;
    const text = element.textContent.trim() || element.value || element.ariaLabel || '';
    const label = String(text).slice(0, 200).toLowerCase().replace(/[^\p{L}]+/gu, ' ').trim();
    if (!${LOAD_MORE_LABEL}.test(label)) return false;
    // A link to a URL is followed by the crawl, and a bare "More" with a popup is a menu.
    const href = element.closest('a')?.getAttribute('href') ?? '';
    if (!/^(?:$|#(?![/!].)|javascript:)/.test(href) || element.matches('[aria-haspopup], :disabled')) return false;
    return !isInForm(element) && element.checkVisibility() && !element.querySelector(CONTROLS);
  }

  function isScrollable(element) {
    if (element.clientHeight === 0 || element.scrollHeight <= element.clientHeight + 1) return false;
    return element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY);
  }

  function scrollDown(element) {
    const previousTop = element.scrollTop;
    element.scrollBy({ top: element.clientHeight * 0.9, behavior: 'instant' });
    return element.scrollTop > previousTop;
  }

  return {
    async poll(delayMs) {
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      await waitForIdle();
      const elements = listElements();
      collectLinks(elements);
      const roots = [document.body, ...elements.map((element) => element.shadowRoot)];
      const textLength = roots.reduce((length, root) => length + (root?.textContent.length ?? 0), 0);
      const previousSignature = signature;
      signature = [elements.length, textLength, linkTargets.size, document.title, location.href].join();
      const hasChanged = signature !== previousSignature;
      // Intersection observers and scroll listeners are called only when a frame is produced.
      if (hasChanged) await waitForFrame();
      dispatchEvent(new Event('mapmill:query'));
      const text = hasChanged ? '' : (document.body?.innerText ?? '').trim();
      return {
        pendingTimerCount: Number(activity?.pendingTimerCount) || 0,
        firedTimerCount: Number(activity?.firedTimerCount) || 0,
        hasBackgroundWork: activity?.hasBackgroundWork === true,
        hasUncaughtError: activity?.hasUncaughtError === true,
        linkCount: linkTargets.size,
        hasChanged,
        isBlank: text === '' && linkTargets.size === 0 && !roots.slice(1).some((root) => root?.textContent.trim()),
        isLoading:
          document.readyState !== 'complete' ||
          (text.length < ${MAX_PLACEHOLDER_LENGTH} && ${PLACEHOLDER_LINE}.test(text)),
      };
    },
    readDocument() {
      newLinks = '';
      return createSnapshot(serializeDocument());
    },
    readNewLinks: () => createSnapshot(newLinks),
    async expand(canClick) {
      const containers = listElements().filter(isScrollable);
      let screenCount = 0;
      for (; screenCount < ${MAX_SCREENS_PER_ROUND} && containers.filter(scrollDown).length > 0; screenCount++) {
        await waitForFrame();
        collectLinks(listElements());
      }
      const controls = listElements().filter(isLoadMoreControl);
      if (canClick) for (const control of controls) control.click();
      return { hasScrolled: screenCount > 0, isAtEnd: screenCount < ${MAX_SCREENS_PER_ROUND}, controlCount: controls.length };
    },
  };
})()`;
