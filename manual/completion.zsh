#compdef prof-convert
local -a flags=(
@ZSH_FLAGS@
)
_arguments -s -S $flags '*:file:_files'
