# One image for the server, the coordinator and the workers. It has never been built; see docs/cluster.md.
FROM node:20-bookworm AS build
RUN npm install --global npm@11
WORKDIR /opt/kith
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
# ExifTool, which writes keywords into pictures, runs on Perl.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends perl \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner node --group node /catalog /models
WORKDIR /opt/kith
COPY --from=build /opt/kith/package.json /opt/kith/LICENSE ./
COPY --from=build /opt/kith/node_modules node_modules
COPY --from=build /opt/kith/assets assets
COPY --from=build /opt/kith/dist dist
RUN ln -s /opt/kith/dist/cli/main.js /usr/local/bin/kith
USER node
ENV KITH_CATALOG=/catalog KITH_MODELS=/models
EXPOSE 5484
ENTRYPOINT ["kith"]
CMD ["--help"]
