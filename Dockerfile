# The signaling server. docs/shipping/deploying.md says how to run it.
FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts && npm run build
# Keeps the locked versions of what the server needs, with the client for --redis.
RUN npm pkg delete devDependencies peerDependencies peerDependenciesMeta \
  && npm pkg set 'dependencies.@redis/client=*' \
  && npm install --ignore-scripts --no-audit --no-fund

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/package.json package.json
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
# The user "node". Kubernetes's runAsNonRoot needs a number.
USER 1000:1000
ENV NODE_ENV=production HITCONFIRM_HOST=0.0.0.0 PORT=8080
EXPOSE 8080/tcp 8080/udp
HEALTHCHECK --interval=10s --timeout=5s CMD ["node", "-e", "fetch(`http://127.0.0.1:${Number(process.env.HITCONFIRM_PORT) || process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# With no shell in between, SIGTERM reaches the server.
ENTRYPOINT ["node", "dist/cli.js"]
CMD ["serve"]
