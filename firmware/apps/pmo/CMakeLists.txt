foreach(name filebench list sessions tmm)
    add_user_program(pmo-${name} ${benchmark} ${name}.c)
endforeach()
