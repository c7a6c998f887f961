# Comes before a guide's commands. Long ones get fewer steps or tasks, and every model's server is a mock.
set -e

harness() {
	case "$*" in
	*cases.yaml*) ;;
	eval*) set -- "$@" --shard 0/120 ;;
	sft*) set -- "$@" --steps 1 --batch 2 ;;
	train*) set -- "$@" --steps 1 --prompts 1 --oversample 1 --group-size 4 --max-turns 3 ;;
	esac
	echo "+ harness $*"
	OPENAI_BASE_URL=$MOCK command harness "$@"
	[ "$1" != init ] || write_cases
}

write_cases() {
	echo cases: >cases.yaml
	for skill in wages travel; do
		for n in 1 2 3 4; do echo "  - {skill: $skill, prompt: $skill $n, check: 'true'}"; done
	done >>cases.yaml
}

for skill in wages travel; do
	mkdir -p "skills/$skill"
	printf '%s\n' --- "name: $skill" "description: All about $skill" --- Steps. >"skills/$skill/SKILL.md"
done
