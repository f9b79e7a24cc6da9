/** Routes for a JavaScript shell that runs `script`, in which `add(href)` renders a link. */
export const buildScriptedPage = (script, markup = '') => ({
  '/': {
    headers: { 'content-type': 'text/html' },
    body: `<!doctype html><title>App</title><div id="root"></div>${markup}<script src="/app.js"></script>`,
  },
  '/app.js': {
    headers: { 'content-type': 'text/javascript' },
    body: `const add = (href) => root.append(Object.assign(document.createElement('a'), { href }));
      ${script}`,
  },
});
