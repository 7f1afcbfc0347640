"""Following constants: scopes, branches, loops, parameters and functions."""

VAULTS = "Microsoft.KeyVault/vaults"


def test_a_local_name_hides_a_constant_only_in_its_function(read):
    found = read(
        "app.py",
        """
        version = "2023-07-01"
        def one():
            version = "2021-10-01"
            get(f"VAULTS?api-version={version}")
        def two():
            get(f"VAULTS?api-version={version}")
        def three(version):
            get(f"VAULTS?api-version={version}")
        """,
    )
    assert found.calls == [(4, f"{VAULTS}@2021-10-01"), (6, f"{VAULTS}@2023-07-01")]
    assert found.unresolved == [(8, VAULTS)]


def test_a_block_confines_a_name(read):
    found = read(
        "app.ts",
        """
        const v = "2023-07-01";
        { const v = "2019-09-01"; use(v); }
        fetch(`VAULTS?api-version=${v}`);
        """,
    )
    assert found.calls == [(3, f"{VAULTS}@2023-07-01")]


def test_each_url_has_the_latest_assignment(read):
    found = read(
        "app.py",
        """
        v = "2019-09-01"
        get(f"VAULTS?api-version={v}")
        v = "2023-07-01"
        get(f"VAULTS?api-version={v}")
        """,
    )
    assert found.calls == [(2, f"{VAULTS}@2019-09-01"), (4, f"{VAULTS}@2023-07-01")]


def test_members_of_classes_and_structs(read):
    python = """
        class Base:
            VERSION = "2023-07-01"
        class Client(Base):
            def __init__(self):
                self.url = "VAULTS"
            def all(self):
                return get(f"{self.url}?api-version={self.VERSION}")
        """
    typescript = """
        enum Versions { Vault = "2023-07-01" }
        class Client {
            private readonly version = Versions.Vault;
            all() { return fetch(`VAULTS?api-version=${this.version}`); }
        }
        """
    go = """
        package a
        func New() *Client { return &Client{apiVersion: "2023-07-01"} }
        func (c *Client) All() { http.Get("VAULTS?api-version=" + c.apiVersion) }
        """
    read("a.py", python), read("a.ts", typescript)
    found = read("a.go", go)
    assert found.calls == [(line, f"{VAULTS}@2023-07-01") for line in (3, 4, 7)]
    assert found.unresolved == []


def test_a_default_is_one_alternative(read):
    found = read(
        "app.py",
        """
        def one(api_version="2021-10-01"):
            get(f"VAULTS?api-version={api_version}")
        def two():
            get("VAULTS?api-version=" + os.environ.get("V", "2022-07-01"))
            get("VAULTS?api-version=" + (os.getenv("V") or "2023-07-01"))
        """,
    )
    versions = {2: "2021-10-01", 4: "2022-07-01", 5: "2023-07-01"}
    assert found.calls == [(line, f"{VAULTS}@{version}") for line, version in versions.items()]
    assert found.unresolved == [(line, VAULTS) for line in versions]


def test_a_type_meets_only_its_own_version(read):
    found = read(
        "app.py",
        """
        PAIRS = {"Microsoft.Web/sites": "2022-03-01", "Microsoft.Sql/servers": "2021-11-01"}
        for kind, version in PAIRS.items():
            get(f"GROUP/providers/{kind}?api-version={version}")
        for kind in PAIRS:
            get(f"GROUP/providers/{kind}?api-version={PAIRS[kind]}")
        kind, version = "Microsoft.Web/sites", "2022-03-01"
        if database:
            kind = "Microsoft.Sql/servers"
            version = "2021-11-01"
        get(f"GROUP/providers/{kind}?api-version={version}")
        """,
    )
    pairs = ("Microsoft.Sql/servers@2021-11-01", "Microsoft.Web/sites@2022-03-01")
    assert found.calls == [(line, pair) for line in (3, 5, 10) for pair in pairs]


def test_another_branch_or_one_that_returns_does_not_reach(read):
    found = read(
        "app.py",
        """
        def run():
            v = "2023-07-01"
            if old:
                v = "2019-09-01"
                return v
            elif older:
                v = "2018-02-14"
                raise Stop(v)
            get(f"VAULTS?api-version={v}")
        """,
    )
    assert found.calls == [(9, f"{VAULTS}@2023-07-01")]


def test_a_url_is_where_it_is_first_whole(read):
    found = read(
        "app.py",
        """
        TEMPLATE = "VAULTS/{}?api-version={}"
        SUFFIX = "?api-version=2023-07-01"
        url = "VAULTS" + SUFFIX
        get(url + "&$top=1")
        get(f"{url}&$skip={n}")
        get(TEMPLATE.format(name, "2021-10-01"))
        get(TEMPLATE.format(name, other))
        """,
    )
    assert found.calls == [(3, f"{VAULTS}@2023-07-01"), (6, f"{VAULTS}@2021-10-01")]
    assert [detail for _, detail in found.unresolved] == [VAULTS]


def test_a_function_that_sends_is_read_for_each_of_its_calls(read):
    found = read(
        "app.py",
        """
        def _arm(path, version="2022-03-01"):
            return requests.get(f"https://management.azure.com{path}?api-version={version}")
        def _in_group(path, **more):
            return _arm("GROUP/providers/" + path, "2023-07-01")
        _arm("GROUP/providers/Microsoft.Web/sites")
        _arm("GROUP/providers/Microsoft.Sql/servers", version="2021-11-01")
        _in_group("Microsoft.KeyVault/vaults")
        """,
    )
    assert found.calls == [
        (5, "Microsoft.Web/sites@2022-03-01"),
        (6, "Microsoft.Sql/servers@2021-11-01"),
        (7, f"{VAULTS}@2023-07-01"),
    ]
    assert found.unresolved == []


def test_other_files_may_call_a_public_function(read):
    found = read(
        "app.py",
        """
        def vaults(version):
            return get(f"VAULTS?api-version={version}")
        vaults("2023-07-01")
        """,
    )
    assert (found.calls, found.unresolved) == ([(3, f"{VAULTS}@2023-07-01")], [(2, VAULTS)])


def test_a_function_that_returns_a_url_or_a_part(read):
    found = read(
        "app.ts",
        """
        const base = (name) => `VAULTS/${name}`;
        function url(name) { return `${base(name)}?api-version=2023-07-01`; }
        fetch(url("a"));
        fetch(url("b") + "&$top=1");
        """,
    )
    assert (found.calls, found.unresolved) == ([(2, f"{VAULTS}@2023-07-01")], [])


def test_growth_and_nesting_are_bounded(read):
    doubling = "".join(f"a{n + 1} = a{n} + a{n} if c{n} else a{n}\n" for n in range(60))
    recursive = "def f(x):\n    return f(x + x) + f(x) + 'api-version='\n"
    found = read("a.py", f'a0 = "x"\n{doubling}{recursive}get("VAULTS?api-version=2023-07-01")')
    assert found.calls == [(64, f"{VAULTS}@2023-07-01")]


def test_a_file_that_is_nested_too_deeply_stays_unresolved(read):
    found = read(
        "a.js", f'fetch({"[" * 3000}"VAULTS?api-version=2023-07-01"{"]" * 3000})' + "\n" * 20
    )
    assert (found.calls, found.unresolved) == ([], [(1, f"{VAULTS}@2023-07-01")])


def test_a_calls_arguments_decide_its_functions_conditions(read):
    found = read(
        "app.py",
        """
        def _version(kind):
            if kind == "Microsoft.Web/sites":
                return "2022-03-01"
            return "2021-11-01"
        def _get(kind, preview=False):
            version = _version(kind)
            if preview:
                version = "2023-08-01-preview"
            get(f"GROUP/providers/{kind}?api-version={version}")
        _get("Microsoft.Web/sites")
        _get("Microsoft.Sql/servers")
        _get("Microsoft.Sql/servers", preview=True)
        """,
    )
    assert found.calls == [
        (10, "Microsoft.Web/sites@2022-03-01"),
        (11, "Microsoft.Sql/servers@2021-11-01"),
        (12, "Microsoft.Sql/servers@2023-08-01-preview"),
    ]


def test_types_and_versions_that_vary_apart_are_not_paired(read):
    found = read(
        "app.py",
        """
        kind = "Microsoft.Web/sites" if is_site(x) else "Microsoft.Sql/servers"
        version = "2021-11-01" if is_server(x) else "2022-03-01"
        get(f"GROUP/providers/{kind}?api-version={version}")
        """,
    )
    assert found.calls == []
    assert found.unresolved == [(3, "Microsoft.Sql/servers"), (3, "Microsoft.Web/sites")]


def test_a_variable_with_countless_assignments_leaves_its_file_unresolved(read):
    code = 'url = "VAULTS?api-version=2023-07-01"\n' + 'if c:\n    url = "x"\nget(url)\n' * 300
    found = read("a.py", code)
    assert (found.calls, found.unresolved) == ([], [(1, f"{VAULTS}@2023-07-01")])


def test_a_vast_body_is_bounded(read):
    lists = "".join(f"a{n + 1} = [{f'a{n}, ' * 40}]\n" for n in range(9))
    found = read("a.py", lists + 'put("VAULTS/kv?api-version=2023-07-01", json={"a": a9})')
    assert found.calls == [(10, f"{VAULTS}@2023-07-01")]
