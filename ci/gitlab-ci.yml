# Include this in .gitlab-ci.yml. The runner needs `gauntlet` on PATH.
gpu-matrix:
  tags: [gpu]
  parallel: 2
  timeout: 1h
  variables:
    GAUNTLET_CACHE_DIR: $CI_PROJECT_DIR/.gauntlet-cache
  cache:
    key: gauntlet
    paths: [.gauntlet-cache]
  script:
    - gauntlet run ci/pull-request.yaml --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --max-time 50m
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit*.xml
