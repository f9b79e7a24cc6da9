FROM node:26-slim AS build
WORKDIR /app
COPY . .
# The first install builds dist/. The second installs only the dependencies that are not bundled.
RUN npm ci --no-audit --no-fund \
 && rm -rf node_modules \
 && npm ci --omit=dev --workspaces=false --ignore-scripts --no-audit --no-fund

FROM node:26-slim
# Chromium is only for seed pages that are JavaScript shells.
ARG WITH_CHROMIUM=false
RUN if [ "$WITH_CHROMIUM" = true ]; then \
      apt-get update \
      && apt-get install -y --no-install-recommends chromium \
      && rm -rf /var/lib/apt/lists/*; \
    fi

WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json ./
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
RUN ln -s /app/bin/mapmill.js /usr/local/bin/mapmill \
 && install -d -o node -g node -m 700 /data

ENV NODE_ENV=production MAPMILL_HOST=0.0.0.0 MAPMILL_DATA_DIR=/data
USER node
EXPOSE 3000
ENTRYPOINT ["mapmill"]
CMD ["serve"]
