import { decodeText } from './html-tags.ts';
import type { MainContent } from './main-content.ts';

/** Longer main text makes the page an article. Reference pages are named after the HTTP status. */
const MAX_TEXT_LENGTH = { status: 600, message: 1500 };
const MAX_MESSAGE_LENGTH = 200;
const TITLE_SEPARATOR = /\s[-/]\s|[|–—·•»«:：｜]/;

/** Messages in the output format of `normalizeMessage`. */
const MESSAGES = [
  '(?:(?:the|this|that|your) )?(?:requested )?(?:(?:web ?)?page|file|document|resource|content|url|article|post|product|item|route)(?: you(?: are|re| were)? (?:looking for|requested))? (?:(?:was |is )?not found|(?:cannot|can not|cant|could not|couldnt) be found|(?:does not|doesnt) exist|no longer exists)',
  'not found|no such page|nothing (?:was )?found(?: at this location)?',
  '(?:we |i )?(?:cannot|cant|could not|couldnt) (?:seem to )?find (?:the|this|that) page(?: you(?: are|re| were)? looking for)?',
  '(?:(?:die|diese) )?(?:(?:angeforderte|gesuchte|gewünschte) )?(?:seite |datei )?(?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?|(?:die |diese )?seite existiert (?:leider )?nicht',
  '(?:(?:la|cette) )?page (?:demandée )?(?:non trouvée|(?:est )?introuvable|inexistante|nexiste pas)|introuvable',
  '(?:p[áaà]gina )?(?:no encontrad[ao]|não encontrad[ao]|non trovata|no trobada)|(?:la|esta) página no existe|no se (?:ha encontrado|encontró) la página',
  '(?:pagina )?niet gevonden|sidan (?:hittades inte|kunde inte hittas)|siden (?:blev|ble) ikke (?:fundet|funnet)|fant ikke siden|sivua ei löy(?:dy|tynyt)',
  'nie znaleziono strony|strona nie (?:została znaleziona|znaleziona|istnieje)|stránka (?:nebyla |ne)nalezena|az oldal nem található|pagina nu a fost găsită|sayfa bulunamadı',
  'страница не найдена|не найдено|сторінк[ау] не знайден[ао]|η σελίδα δεν βρέθηκε|الصفحة غير موجودة|ה(?:דף|עמוד) לא נמצא',
  'halaman tidak ditemukan|không tìm thấy trang|페이지를 찾을 수 없(?:습니다|음)',
  '(?:お探しの|指定された)?ページ[がは]見つかりません(?:でした)?|[页頁]面(?:未找到|不存在|没有找到|找不到)|(?:找不到|未找到)(?:页面|頁面|网页|網頁)',
];
const MESSAGE = new RegExp(`^(?:${MESSAGES.join('|')})$`);
const FILLER_WORDS =
  /(?<!\S)(?:404|http|error|fehler|erreur|errore|erro|fout|błąd|ошибка|wh?oops|o+u?ps|hoppla|sorry|uh oh|oh no|but|(?:we are|were)(?= sorry))(?!\S)/g;
const ERROR_TOPIC = /404|not found/i;
const ERROR_WORDS =
  /\b(?:404|sorry|wh?oops|oops|unavailable|no (?:longer|such)|nothing (?:here|found)|(?:not|\w+n\S{1,8}t|cannot) (?:be |seem to )?(?:found|find|exist|available)|leider|nicht (?:mehr|gefunden|verfügbar)|introuvable|désolé|no (?:existe|encontrad)|lo sentimos)|не найден|見つかりません|不存在/i;

/** A quick test of a title or heading that avoids extracting the main content of most pages. */
export function hasNotFoundMessage(text: string): boolean {
  return text.length <= MAX_MESSAGE_LENGTH && splitTitle(text).some(isNotFoundMessage);
}

/** Whether the title and the main heading state only that the page was not found. */
export function isNotFoundPage(title: string, content: MainContent): boolean {
  const heading = decodeText(content.heading ?? '').trim();
  const titleParts = splitTitle(title);
  const otherParts = titleParts.filter((part) => !isNotFoundMessage(part));
  if (otherParts.some((part) => ERROR_TOPIC.test(part))) return false;

  // The site's name is the last or the first part of a title, and may be the only heading.
  const isNeutralHeading = normalizeMessage(heading) === '' || otherParts.includes(heading);
  const hasTitleMessage = otherParts.length < titleParts.length;
  if (!isNotFoundMessage(heading) && !(hasTitleMessage && isNeutralHeading)) return false;

  const isStatusName = /^(?:not found)?$/.test(normalizeMessage(heading));
  const text = content.textWithoutLinks.replace(/\s+/g, ' ');
  return text.length <= MAX_TEXT_LENGTH[isStatusName ? 'status' : 'message'];
}

/** Whether a page is worth comparing with the response to a nonexistent URL in its directory. */
export function hasErrorWords(title: string, { textWithoutLinks }: MainContent): boolean {
  const isShort = textWithoutLinks.length <= MAX_TEXT_LENGTH.message;
  return isShort && ERROR_WORDS.test(`${title}\n${textWithoutLinks}`);
}

function splitTitle(title: string): string[] {
  return decodeText(title)
    .split(TITLE_SEPARATOR)
    .map((part) => part.trim());
}

function isNotFoundMessage(text: string): boolean {
  const message = normalizeMessage(text);
  return message === '' ? text.includes('404') : MESSAGE.test(message);
}

/** `Oops! That page can’t be found (404).` becomes `that page cant be found`. */
function normalizeMessage(text: string): string {
  return text
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{M}\d]+/gu, ' ')
    .replace(FILLER_WORDS, '')
    .replace(/ +/g, ' ')
    .trim();
}
