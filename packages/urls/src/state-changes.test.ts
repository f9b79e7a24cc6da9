import { expect, test } from 'vitest';
import { canChangeState } from './state-changes.ts';

const filterUnsafe = (hrefs, isSitemapEntry) =>
  hrefs.filter((href) => canChangeState(new URL(href, 'http://site.test'), isSitemapEntry));

const MUTATING =
  `/logout /cerrar-sesion /account/logout /sessions/end /cart/empty /cart?add=5 /posts/5/like /del/3
  /vote?id=5&how=up /orders/5/cancel /subscription/cancel /account/delete /account/delete-account
  /delete_post.php?id=1 /deletePost?id=1 /post-delete/5 /admin/users/5/ban /toggle/5 /?do=subscribe
  /notifications/mark-all-read /?action=trash&post=1 /?op=del&id=1 /?remove_coupon=x /?empty-cart=1
  /index.php?route=checkout/cart/add /keys/0b0c9f5e-6b1e-4f0b-9a52-7d3f6c1e2a44/revoke`.split(
    /\s+/,
  );

const POSSIBLY_MUTATING =
  `/help/logout /help/logout.html /api/users/delete /user_logout /logoutUser /doLogout
  /logout_user.php /j_spring_security_logout /saml/slo /connect/endsession /logout-all
  /help/unsubscribe`.split(/\s+/);

const SAFE = `/help/login /blog/how-to-log-out-of-a-phone /ref/delete.html /api/LogoutHandler.html
  /questions/12/remove-duplicates /2024/vote /docs/git/add /block/ /cancel /href/5 /delivery?id=3
  /reference/delete-user /events?start=1&end=2 /accounts/overview /?action=view /list?flag=1
  /add-ons/2 /watch/123 /p/clear-case/123 /subscribe`.split(/\s+/);

test('canChangeState is true for mutating and possibly mutating links', () => {
  expect(filterUnsafe([...MUTATING, ...POSSIBLY_MUTATING, ...SAFE], false)).toEqual([
    ...MUTATING,
    ...POSSIBLY_MUTATING,
  ]);
});

test('canChangeState ignores a bare verb with isSitemapEntry', () => {
  expect(filterUnsafe([...MUTATING, ...POSSIBLY_MUTATING, ...SAFE], true)).toEqual(MUTATING);
});
