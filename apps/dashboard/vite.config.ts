import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  // encoding-sniffer needs only the names of encodings, and not the code pages themselves.
  resolve: { alias: { '@exodus/bytes/encoding.js': '@exodus/bytes/encoding-lite.js' } },
  build: {
    // The content security policy allows no `data:` font.
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
    // Swagger UI is one large file, which only /docs loads.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    rolldownOptions: { input: ['index.html', 'docs.html'] },
  },
  server: { proxy: { '^/(api|openapi|readyz)': 'http://127.0.0.1:3000' } },
});
