"""Dockerfiles."""

import pytest


def test_every_form_of_command_is_read(calls):
    dockerfile = r"""
    FROM debian
    # RUN az group list
    LABEL usage="see az group list"
    RUN --mount=type=cache,target=/a az a list \
        # a comment
        -n é && az b list
    RUN <<EOF
    az c list
    EOF
    RUN cat <<EOF > notes
    az group list
    EOF
    COPY <<EOF /run.sh
    az d list
    EOF
    RUN ["bash", "-ec", "az e list -n \"a b\""]
    SHELL ["pwsh", "-Command"]
    RUN $a = 'x'; \
        Get-AzVM -Name $a
    ENTRYPOINT ["az", "f"]
    CMD ["list", "-n", "it's"]
    """
    assert calls({"Dockerfile": dockerfile}) == [
        *((4, "az a list é"), (6, "az b list"), (8, "az c list"), (14, "az d list")),
        *((16, "az e list a b"), (19, "Get-AzVM x"), (20, "az f list it's")),
    ]


def test_arguments_and_variables_follow_the_stages(calls):
    dockerfile = """
    ARG OUTER=1.27 UNDECLARED=a
    FROM debian AS base
    ARG OUTER
    ENV SIZE="Standard_B1s" K8S=${OUTER} OTHER=${MISSING:-free}
    ENV OLD two words
    FROM base
    RUN az a list -s $SIZE -k $K8S -t $OTHER -o "$OLD" -u $UNDECLARED
    FROM debian
    RUN az b list -s $SIZE
    """
    assert calls({"api.dockerfile": dockerfile}) == [
        (7, "az a list Standard_B1s 1.27 free two words"),
        (9, "az b list"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read(calls, encoding):
    lines = ["# escape=`", "FROM a", 'SHELL ["powershell"]', "RUN Get-AzVM `", "  -Name a"]
    assert calls({"Dockerfile.windows": "\r\n".join(lines).encode(encoding)}) == [(4, "Get-AzVM a")]


def test_a_command_in_an_instruction_that_does_not_parse_is_listed(read):
    _, [place] = read({"Dockerfile": "FROM a\nRUNN a && az vm list\n"})
    assert (place.location.line, place.broken) == (2, False)
