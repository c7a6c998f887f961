module skillslate

go 1.26.0
