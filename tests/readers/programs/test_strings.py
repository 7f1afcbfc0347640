"""Each way in which a language builds a URL leads to the call, and to the version's literal."""

import pytest

PYTHON = [
    'get(f"VAULTS/{name}?api-version={V}")',
    'get("VAULTS/" + name + "?api-version=" + V)',
    'get("VAULTS/" "kv" f"?api-version={V}")',
    'get("VAULTS/%s?api-version=%s" % (name, V))',
    'get("VAULTS/%(n)s?api-version=%(v)s" % {"n": name, "v": V})',
    'get("VAULTS/{}?api-version={}".format(name, V))',
    'get("VAULTS/{1}?api-version={0}".format(V, name))',
    'get("VAULTS/{n}?api-version={v}".format(v=V, n=name))',
    'get("/".join(["VAULTS", name]) + "?api-version=" + V)',
    'get("VAULTS?api-version=THIS".replace("THIS", V))',
    'get(urljoin(host, f"GROUP/providers/Microsoft.KeyVault/vaults?api-version={V}"))',
    'get("VAULTS?" + urlencode({"top": 1, "api-version": V}))',
    'url = "VAULTS"; url += f"?api-version={V}"; get(url)',
    'requests.get("VAULTS", params={"api-version": V})',
    'query = {"api-version": V}; session.request("GET", url="VAULTS", params=query)',
    'query = {}; query["api-version"] = V; get("VAULTS", params=query)',
    'query = {"api-version": V}; get("VAULTS", params={**query, "top": 1})',
    'call(path="GROUP/providers/Microsoft.KeyVault/vaults/kv", api_version=V)',
    'versions = {"vault": V, "site": other}; get(f"VAULTS?api-version={versions[\'vault\']}")',
]
TYPESCRIPT = [
    "fetch(`VAULTS/${name}?api-version=${V}`)",
    "fetch('VAULTS/' + encodeURIComponent(name) + '?api-version=' + V)",
    "let url = 'VAULTS'; url += `?api-version=${V}`; fetch(url)",
    "fetch(['VAULTS', name].join('/').concat('?api-version=', V))",
    "fetch(new URL(`GROUP/providers/Microsoft.KeyVault/vaults?api-version=${V}`, host))",
    "const url = new URL('VAULTS'); url.searchParams.set('api-version', V); fetch(url)",
    "const q = new URLSearchParams({ 'api-version': V }); fetch(`VAULTS?${q}`)",
    "const q = new URLSearchParams(); q.append('api-version', V); fetch('VAULTS?' + q.toString())",
    "axios.get('VAULTS', { params: { 'api-version': V } })",
    "send({ url: 'VAULTS', queryParameters: { 'api-version': V } })",
    "fetch(util.format('VAULTS/%s?api-version=%s', name, V))",
    "client.getRequestUri('/GROUP/providers/Microsoft.KeyVault/vaults/{name}', {}, null, V)",
    "const all = { vault: V }; const { vault } = all; fetch(`VAULTS?api-version=${vault}`)",
]
CSHARP = [
    'await http.GetAsync($"VAULTS/{name}?api-version={V}");',
    'await http.GetAsync($@"VAULTS/{name}?api-version={V}");',
    'await http.GetAsync($"""VAULTS/{name}?api-version={V}""");',
    'await http.GetAsync(@"VAULTS/" + name + "?api-version=" + V);',
    'await http.GetAsync(string.Format("VAULTS/{0}?api-version={1}", name, V));',
    'Get(String.Format(CultureInfo.InvariantCulture, "VAULTS/{0}?api-version={1}", name, V));',
    'await http.GetAsync(string.Concat("VAULTS", "?api-version=", V));',
    'await http.GetAsync(string.Join("/", "VAULTS", name) + "?api-version=" + V);',
    'Get(new Uri(host, $"GROUP/providers/Microsoft.KeyVault/vaults?api-version={V}"));',
    'var b = new StringBuilder("VAULTS"); b.Append("?api-version=").Append(V); Get(b.ToString());',
    'var b = new UriBuilder("VAULTS"); b.Query = $"api-version={V}"; Get(b.Uri);',
    'Get(QueryHelpers.AddQueryString("VAULTS", "api-version", V));',
    'Get(AddQueryString("VAULTS", new Dictionary<string, string> { ["api-version"] = V }));',
    'var u = new RawRequestUriBuilder(); u.Reset(host); u.AppendPath("/subscriptions/", false); '
    'u.AppendPath(id, true); u.AppendPath("/providers/Microsoft.KeyVault/vaults", false); '
    'u.AppendQuery("api-version", V, true);',
]
GO = [
    'http.Get(fmt.Sprintf("VAULTS/%s?api-version=%s", name, V))',
    'http.Get(fmt.Sprintf("VAULTS/%[2]s?api-version=%[1]s", V, name))',
    'http.Get(`VAULTS/` + name + "?api-version=" + V)',
    'u := "VAULTS"; u += "?api-version=" + V; http.Get(u)',
    'http.Get(strings.Join([]string{"VAULTS", name}, "/") + "?api-version=" + V)',
    'q := url.Values{}; q.Set("api-version", V); http.Get("VAULTS?" + q.Encode())',
    'q := url.Values{"api-version": {V}}; http.Get("VAULTS?" + q.Encode())',
    'r, err := http.NewRequest("GET", "VAULTS", nil); q := r.URL.Query(); '
    'q.Set("api-version", V); r.URL.RawQuery = q.Encode()',
    'p := "/subscriptions/{id}/providers/Microsoft.KeyVault/vaults"; '
    'p = strings.ReplaceAll(p, "{id}", id); '
    "r, _ := runtime.NewRequest(ctx, http.MethodGet, runtime.JoinPaths(host, p)); "
    'q := r.Raw().URL.Query(); q.Set("api-version", V); r.Raw().URL.RawQuery = q.Encode()',
]
FILES = {
    "app.py": ('V = "2023-07-01"\ndef run(name):\n    {}\n', PYTHON),
    "app.ts": ('const V = "2023-07-01" as const;\nfunction run(name) {{\n{}\n}}', TYPESCRIPT),
    "app.js": ('var V = "2023-07-01";\nfunction run(name) {{\n{}\n}}', TYPESCRIPT[:2]),
    "App.cs": ('class A {{ const string V = "2023-07-01";\nasync Task F() {{\n{}\n}} }}', CSHARP),
    "app.go": ('package a; const V = "2023-07-01"\nfunc f(name string) {{\n{}\n}}\n', GO),
}


@pytest.mark.parametrize(
    ("name", "line"), [(name, line) for name, (_, lines) in FILES.items() for line in lines]
)
def test_a_url_is_one_usage_whose_version_can_be_edited(read, name, line):
    found = read(name, FILES[name][0].format(line))
    assert (found.calls, found.unresolved) == ([(3, "Microsoft.KeyVault/vaults@2023-07-01")], [])
    assert found.usages[0].tool == "rest"
    assert found.written(found.usages[0].version_origin) == [(1, "2023-07-01")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(read_files, encoding):
    text = (
        '# Größe\r\nV = "2023-07-01"\r\n'
        'get(f"https://management.azure.com/providers/Microsoft.Web/sites/é?api-version={V}")'
    )
    content = text.encode(encoding)
    [usage], unresolved, _ = read_files({"app.py": content})
    [span] = usage.version_origin.spans
    assert (usage.location.line, span.line, span.column, unresolved) == (3, 2, 6, [])
    assert content[span.start_byte : span.end_byte].replace(b"\0", b"") == b"2023-07-01"


def test_the_body_of_a_put_gives_settings(read):
    found = read(
        "a.py",
        """
        url = "VAULTS/kv?api-version=2023-07-01"
        body = {"properties": {"sku": {"name": "premium"}}}
        requests.put(url, json=body)
        """,
    )
    [usage] = found.usages
    values = {setting.path: setting.values for setting in usage.settings}
    assert (values["properties.sku.name"], usage.reference) == (("premium",), False)


@pytest.mark.parametrize(
    "lines",
    [
        'u := url.URL{Host: "management.azure.com", Path: path, RawQuery: q.Encode()}',
        'u := url.URL{Host: "management.azure.com", Path: path}; u.RawQuery = q.Encode()',
    ],
)
def test_a_url_struct_in_go(read, lines):
    found = read(
        "main.go",
        f"""
        package main
        const path, v = "GROUP/providers/Microsoft.KeyVault/vaults", "2019-09-01"
        func list() {{
            q := url.Values{{"api-version": {{v}}}}
            {lines}
            http.Get(u.String())
        }}
        """,
    )

    assert (found.calls, found.unresolved) == ([(5, "Microsoft.KeyVault/vaults@2019-09-01")], [])


def test_a_path_that_a_client_with_its_own_version_sends_is_unresolved(read):
    found = read(
        "arm.js",
        """
        const V = "2019-09-01";
        const arm = axios.create({ baseURL: host, params: { "api-version": V } });
        arm.get("GROUP/providers/Microsoft.KeyVault/vaults");
        app.get("/subscriptions/:id", showPlan);
        """,
    )

    assert found.unresolved == [(3, "Microsoft.KeyVault/vaults")]
