version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - lll
    - misspell
    - unconvert
    - revive
  settings:
    errcheck:
      exclude-functions:
        # A bufio.Writer keeps its first error and returns it from Flush.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
        - fmt.Fprint(*bufio.Writer)
        - fmt.Fprintf(*bufio.Writer)
        - fmt.Fprintln(*bufio.Writer)
    lll:
      line-length: 140
      tab-width: 4
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: receiver-naming
        - name: var-naming
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
