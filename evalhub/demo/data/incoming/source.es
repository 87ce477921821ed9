Buenas tardes:
Nos interesan las lámparas que vimos en la feria de muestras.
¿Podrían enviarnos dos muestras y un presupuesto?
Nosotros pagaremos los gastos de envío.
Estimado proveedor:
Lamentamos tener que anular el pedido del lunes.
Nuestro cliente se ha echado atrás a última hora.
Les rogamos que no envíen la mercancía.
Buenos días:
El pedido ha salido hoy del almacén.
El transportista llegará el martes por la mañana.
El número de seguimiento está en el albarán.
Hola a todos:
A la estantería le faltan cuatro tornillos y una balda.
Así no hay manera de montarla.
¿Nos las pueden hacer llegar cuanto antes?
Estimados clientes:
El nuevo catálogo está disponible en nuestra página web.
Tiene más de doscientos productos.
Los precios son válidos hasta diciembre.
Aviso a los transportistas:
El muelle de carga estará en obras toda la semana que viene.
Habrá que descargar por la puerta de atrás.
Disculpen las molestias.
Estimados señores:
Hemos recibido el pago de la factura de marzo.
El importe es correcto.
Gracias por su confianza.
Buenas tardes:
Por lo visto nos han cobrado dos veces el mismo recibo.
Se ve en el extracto de cuenta que les adjunto.
Quedo a la espera de que nos lo devuelvan.
Estimados clientes:
Nuestra empresa tiene una nueva cuenta bancaria.
El número aparece en todas las facturas.
La cuenta antigua se cerrará en junio.
Hola:
A los que aún no habéis pasado los gastos del viaje se os acaba el plazo.
Sin el justificante de pago no se abona nada.
No lo dejéis para el último día.
Buenos días:
La auditoría del ejercicio empieza el tres de abril.
El departamento de contabilidad preparará los documentos.
Necesitamos una copia de cada contrato.
Aviso al personal:
El jueves a media mañana habrá un simulacro de incendio.
En cuanto suene la alarma, salgan por la escalera.
Que nadie coja el ascensor.
Hola a todos:
Hay una impresora nueva en la segunda planta.
El servicio técnico ha instalado el programa en todos los ordenadores.
El papel está en el armario.
Buenas tardes:
Como el jueves es festivo, haremos puente.
Quien tenga algo pendiente, que lo deje atado el miércoles.
Que descanséis.
Estimados compañeros:
El departamento de recursos humanos organiza un curso de inglés.
El curso es gratuito y dura tres meses.
La fecha límite es el viernes.
Hola:
Alguien se ha dejado unas llaves en la sala de juntas.
Las tengo yo guardadas en recepción.
Pasaos a por ellas cuando os venga bien.
