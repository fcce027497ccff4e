FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund \
  && npm run build \
  && npm pack --ignore-scripts \
  && npm install --global --prefix /opt/truetap --ignore-scripts --no-audit --no-fund ./truetap-*.tgz

FROM node:22-bookworm-slim
COPY --from=build /opt/truetap /opt/truetap
ENV PATH=/opt/truetap/bin:$PATH
RUN install --directory --owner=node --group=node /data
USER node
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["truetap", "serve", "--host", "0.0.0.0", "--data", "/data"]
