# A fleet worker. Build on this image to add what your project's checks need. See docs/server.md.
FROM node:22.20.0-bookworm AS base

FROM base AS package
WORKDIR /source
COPY . .
RUN npm ci --include=dev && npm pack --ignore-scripts

FROM base
# The npm package of the agent.
ARG AGENT=@anthropic-ai/claude-code@2.1.358
RUN --mount=from=package,source=/source,target=/source \
    npm install --global /source/ralph-temporal-*.tgz "$AGENT" && npm cache clean --force
# Claude Code refuses to run unattended as root.
USER node
WORKDIR /home/node
# A container blocks bubblewrap, and not every host's kernel has Landlock. The container itself is then the limit.
ENV RALPH_SANDBOX=optional
ENTRYPOINT ["ralph-temporal"]
CMD ["worker", "--help"]
