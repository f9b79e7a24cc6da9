// A blocking script, so that the saved theme applies before the first paint.
try {
  document.documentElement.dataset.theme = localStorage.getItem('mapmill.theme') ?? 'system';
} catch {
  // localStorage is unavailable, so the system theme applies.
}
