"""GitLab CI."""

PIPELINE = ".gitlab-ci.yml"


def test_defaults_parents_anchors_and_references_are_merged_into_each_job(calls):
    pipeline = """
    variables: {K8S: "1.$MINOR", MINOR: {value: "27", description: az group list}}
    default:
      before_script: [SIZE=Standard_B1s]
    .lines: &lines
      - az a list -k $K8S
    .base:
      variables: {TIER: free, MINOR: "28"}
      script: [az b list -k $K8S -t $TIER -s $SIZE]
      after_script: [az c list -s $SIZE]
    one:
      extends: [.base]
      variables: {TIER: standard}
    two:
      script:
        - *lines
        - !reference [.base, script]
    .for_other_projects:
      script: az d list
    """
    assert calls({PIPELINE: pipeline}) == [
        (5, "az a list 1.27"),
        (8, "az b list 1.27 Standard_B1s"),
        (8, "az b list 1.28 standard Standard_B1s"),
        (9, "az c list"),
        (18, "az d list"),
    ]


def test_an_included_file_is_read_once_as_part_of_the_pipeline(read):
    included = """
    spec: {inputs: {tier: {default: free}}}
    ---
    deploy:
      parallel: {matrix: [{K8S: ["1.27", "1.28"]}]}
      script: az aks create -k $K8S -s $SIZE --tier $[[ inputs.tier ]]
    """
    main = "include: [local: /ci/aks.yml]\nvariables: {SIZE: B1}"
    usages, [] = read({PIPELINE: main, "ci/aks.yml": included})
    assert [(u.root, u.location.file, [s.values[0] for s in u.settings]) for u in usages] == [
        (".", "ci/aks.yml", ["1.27", "B1", "free"]),
        (".", "ci/aks.yml", ["1.28", "B1", "free"]),
    ]


def test_circular_parents_and_references_come_to_an_end(calls):
    pipeline = """
    a: {extends: b, script: [az a list, !reference [a, script], !reference [a, script]]}
    b: {extends: a}
    """
    assert calls({PIPELINE: pipeline}) == [(1, "az a list")]
