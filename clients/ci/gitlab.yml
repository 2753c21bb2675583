# Include this in .gitlab-ci.yml, and set the project variable SCEVTRACK_DEB to the URL of scevtrack's
# Debian package. Change BUILD and the packages to suit your program.
scevtrack:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    BUILD: >-
      cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON &&
      scevtrack corpus build -o corpus
  cache:
    key: scevtrack-$CI_COMMIT_REF_SLUG
    paths: [.scevtrack/baselines]
    when: always
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates curl git clang-22 cmake g++ make
    - curl --fail --location --output /tmp/scevtrack.deb "$SCEVTRACK_DEB"
    - apt-get install -y /tmp/scevtrack.deb
  script:
    - scevtrack-gate "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}" "$BUILD" corpus
  artifacts:
    expose_as: scevtrack report
    paths: [.scevtrack/report/report.html, .scevtrack/report/summary.md]
    when: always
