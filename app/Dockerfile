# From the top of the repository: docker build -f app/Dockerfile -t teamgate .
FROM node:22-slim AS build
WORKDIR /srv/teamgate
COPY . .
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-slim
WORKDIR /srv/teamgate
COPY --from=build /srv/teamgate/package.json /srv/teamgate/app.yml ./
COPY --from=build /srv/teamgate/node_modules node_modules
COPY --from=build /srv/teamgate/dist/app dist/app
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# Node itself, so that SIGTERM reaches it.
CMD ["node", "dist/app/main.js"]
